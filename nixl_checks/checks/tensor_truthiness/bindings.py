"""The clues in how a variable is declared and assigned."""

import ast
import re
from collections.abc import Iterator

from nixl_checks.checks.tensor_truthiness.clues import Clue, Kind
from nixl_checks.checks.tensor_truthiness.declarations import (
    Declarations,
    Function,
    decorators,
    defaults_of,
    field_default,
)
from nixl_checks.checks.tensor_truthiness.mentions import Mention, Mentions, name_of
from nixl_checks.checks.tensor_truthiness.results import (
    ARRAY_CLASS_ENDINGS,
    alternatives,
    origin_of,
    result_of,
)
from nixl_checks.checks.tensor_truthiness.values import NONE, is_arrays_only

# The words of an annotation that name no type of their own.
_NEUTRAL = ("Optional", "Union", "Any", "None")


class Bindings:
    def __init__(self, mentions: Mentions, declarations: Declarations) -> None:
        self._mentions = mentions
        self._declarations = declarations
        self._defaults: dict[ast.arg, ast.expr | None] = {}

    def clues(self, node: Mention, fills_in_none: bool) -> Iterator[Clue]:
        parent = self._mentions.parents[node]
        if isinstance(node, ast.arg):
            yield from self._parameter(node)
        elif isinstance(node, Function):
            if decorators(node).isdisjoint({"property", "cached_property", "setter"}):
                yield Clue(Kind.OTHER_TYPE, node)
            elif "setter" not in decorators(node):
                yield from self._annotation(node.returns, node)
        elif isinstance(node, ast.Call):  # `register_buffer`
            yield from self._assignment(node, node.args[1], fills_in_none)
        elif isinstance(parent, ast.AnnAssign):
            yield from self._annotation(parent.annotation, node)
            is_field = isinstance(self._mentions.parents[parent], ast.ClassDef)
            if value := field_default(parent.value) if is_field else parent.value:
                yield from self._assignment(node, value, fills_in_none)
        elif value := self._assigned(node):
            yield from self._assignment(node, value, fills_in_none)
        elif not isinstance(parent, ast.AugAssign) and not fills_in_none:
            yield Clue(Kind.REBOUND, node)

    def _assigned(self, target: ast.expr) -> ast.expr | None:
        parent = self._mentions.parents[target]
        if isinstance(parent, ast.Assign | ast.NamedExpr):
            return parent.value
        if isinstance(parent, ast.Tuple):  # `a, b = None, None`
            values = self._assigned(parent)
            if isinstance(values, ast.Tuple) and len(values.elts) == len(parent.elts):
                return values.elts[parent.elts.index(target)]
        return None

    def _parameter(self, node: ast.arg) -> Iterator[Clue]:
        if node not in self._defaults:
            arguments = self._mentions.parents[node]
            assert isinstance(arguments, ast.arguments)
            self._defaults.update(defaults_of(arguments))
        if node not in self._defaults:  # `*args` or `**kwargs`
            yield Clue(Kind.OTHER_TYPE, node)
        elif default := self._defaults[node]:
            kind = result_of(default, self._declarations) or Kind.OTHER_TYPE
            yield Clue(kind, node, "gives it an array")
        yield from self._annotation(node.annotation, node)

    def _annotation(self, annotation: ast.expr | None, node: Mention) -> Iterator[Clue]:
        if annotation is None:
            return
        value = self._declarations.annotated(annotation)
        words = re.findall(r"\b\w+\b(?!\.)", ast.unparse(annotation))
        if is_arrays_only(value):
            yield Clue(Kind.DECLARED_ARRAY, node, "declares it as one")
        elif not all(word in _NEUTRAL or word.endswith(ARRAY_CLASS_ENDINGS) for word in words):
            yield Clue(Kind.OTHER_TYPE, node)
        if value >= NONE:
            yield Clue(Kind.MAY_BE_NONE, node)

    def _assignment(self, target: ast.expr, value: ast.expr, fills_in_none: bool) -> Iterator[Clue]:
        name, choices = name_of(target), list(alternatives(value))
        kinds = [result_of(choice, self._declarations) for choice in choices]
        parameter = self._parameter_behind(value) if name.startswith("self.") else None
        stays_the_same = (
            fills_in_none
            or parameter is not None
            or kinds == [Kind.GIVEN_NONE]
            or any(origin_of(choice) == name for choice in choices)
        )
        if not stays_the_same:
            yield Clue(Kind.REBOUND, target)
        if parameter:
            yield from self._parameter(parameter)
        for choice, kind in zip(choices, kinds, strict=True):
            if kind:
                yield Clue(kind, choice, "gives it an array")

    def _parameter_behind(self, value: ast.expr) -> ast.arg | None:
        """The parameter that `self.mask = mask` stores."""
        variable = self._mentions.variables.get(value)
        return self._mentions.parameters.get(variable) if variable else None
