"""Turns suspect truth tests into findings, one for each line."""

import ast
from collections.abc import Iterator
from itertools import groupby

from nixl_checks.checks.tensor_truthiness.expected_errors import expected_to_raise
from nixl_checks.checks.tensor_truthiness.expressions import Suspect
from nixl_checks.checks.tensor_truthiness.flow import find_suspects
from nixl_checks.checks.tensor_truthiness.values import NONE, SEVERAL, is_optional_array
from nixl_checks.formats.python import parse, place_of, span_of
from nixl_checks.formats.text import Source
from nixl_checks.model.finding import Edit, Finding, Related

_HARM = "raises for more than one element and takes a zero for nothing"
_LONGEST_QUOTE = 60


def findings_in(source: Source, own_types: frozenset[str]) -> Iterator[Finding]:
    tree = parse(source)
    suspects = {suspect.node: suspect for suspect in find_suspects(tree, source.lines, own_types)}
    meant = expected_to_raise(tree) if suspects and "aises" in source.text else set()
    ordered = [suspect for node, suspect in suspects.items() if node not in meant]
    ordered.sort(key=lambda each: span_of(source, each.node))
    edits = _edits(source, tree, [each for each in ordered if _is_plainly_optional(each)])
    for _, group in groupby(ordered, key=lambda each: each.node.lineno):
        first, *others = on_line = list(group)
        message, remedy = _explained(source, first)
        apart: list[Edit] = []
        for edit in sorted(edits[each.node] for each in on_line if each.node in edits):
            apart += [edit] if not apart or edit.start >= apart[-1].end else []
        yield Finding(
            "ambiguous-truth",
            place_of(source, first.node),
            message,
            remedy,
            subject=_quoted(source, first.node),
            related=tuple(
                Related(place_of(source, each.node), f"`{_quoted(source, each.node)}` too")
                for each in others[:5]
            ),
            edits=tuple(apart) if first.node in edits else (),
        )


def _is_plainly_optional(suspect: Suspect) -> bool:
    """Only then is a test for None surely what was meant."""
    fixable_form = suspect.form in ("test", "or", "filter")
    return fixable_form and is_optional_array(suspect.value) and suspect.value >= NONE


def _edits(source: Source, tree: ast.Module, suspects: list[Suspect]) -> dict[ast.expr, Edit]:
    if not suspects:
        return {}
    from nixl_checks.checks.tensor_truthiness.rewriting import Rewriter

    rewriter = Rewriter(source, tree)
    return {suspect.node: edit for suspect in suspects if (edit := rewriter.edit(suspect))}


def _explained(source: Source, suspect: Suspect) -> tuple[str, str]:
    node, form, value = suspect
    text = _quoted(source, node)
    if isinstance(node, ast.Call) and form in ("filter", "any"):
        items = _quoted(source, node.args[-1])
        message = f"`{text}` tests the truth of each array, which {_HARM}"
        if form == "filter":
            return message, f"write `(item for item in {items} if item is not None)`"
        function = _quoted(source, node.func)
        return message, f"write `{function}(item is not None for item in {items})`"
    if value == SEVERAL:
        return (
            f"`{text}` is an array of several elements, so testing its truth raises",
            "say what is meant: `.any()`, `.all()`, or its size for emptiness",
        )
    message = f"`{text}` may be an array or None, and testing an array's truth {_HARM}"
    name = text if isinstance(node, ast.Name | ast.Attribute) else "value"
    first = "" if name == text else "store it as `value`, then "
    if form == "or":
        return message, f"{first}write `{name} if {name} is not None else DEFAULT`"
    if form == "and":
        return message, f"write `{text} is not None and ...`"
    if not value >= NONE:
        return message, "None is ruled out here, so drop the test, or use `.any()` or `.all()`"
    return message, f"write `{text} is not None`, or `{text} is None` for the opposite"


def _quoted(source: Source, node: ast.expr) -> str:
    start, end = span_of(source, node)
    text = " ".join(source.text[start : min(end, start + 10 * _LONGEST_QUOTE)].split())
    return text if len(text) <= _LONGEST_QUOTE else f"{text[: _LONGEST_QUOTE - 3]}..."
