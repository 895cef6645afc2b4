"""The tree of the latest Python file, which the checks of that file share."""

import ast
from collections import defaultdict
from functools import cache, cached_property, lru_cache
from typing import Any, TypeVar

from nixl_checks.formats.python import parse
from nixl_checks.formats.text import Source

Node = TypeVar("Node", bound=ast.AST)
# These hold a name, a flag or an operator, and no further code.
_LEAF_FIELDS = """
    arg asname attr conversion ctx is_async kwd_attrs level module op ops simple type_comment
""".split()
# These are half of all that a tree holds.
_LEAVES = frozenset({ast.Name, ast.Constant, type(None), str})


class Tree:
    """A parsed file. Nothing may change its nodes."""

    def __init__(self, module: ast.Module) -> None:
        self.module = module

    def nodes(self, kind: type[Node]) -> list[Node]:
        return self.by_kind.get(kind, [])

    @cached_property
    def by_kind(self) -> dict[type, list[Any]]:
        """The nodes by their class, less plain names, constants and operators."""
        found: dict[type, list[Any]] = defaultdict(list)
        pending: list[Any] = [self.module]
        for node in pending:
            kind: type = type(node)
            if kind in _LEAVES:
                continue
            if kind is list:
                pending += node
                continue
            found[kind].append(node)
            for field in _fields_with_code(kind):
                pending.append(getattr(node, field))
        return found


# The checks of one file run one after another, and a tree takes far more memory than its text.
@lru_cache(maxsize=1)
def tree_of(source: Source) -> Tree:
    """May raise Unjudgeable."""
    return Tree(parse(source))


@cache
def _fields_with_code(kind: type) -> tuple[str, ...]:
    return tuple(field for field in getattr(kind, "_fields", ()) if field not in _LEAF_FIELDS)
