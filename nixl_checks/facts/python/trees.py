"""The tree of the latest Python file, which the checks of that file share."""

import ast
from collections import defaultdict
from collections.abc import Callable
from functools import cache, cached_property
from itertools import chain
from operator import attrgetter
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
# The checks of one file run one after another, and a tree takes far more memory than its text.
_latest: dict[Source, "Tree"] = {}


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
        level: list[Any] = [self.module]
        # A whole level at a time, which leaves most of the work to loops in C.
        while level:
            groups: dict[type, list[Any]] = defaultdict(list)
            for node in level:
                groups[type(node)].append(node)
            level = []
            for kind, nodes in groups.items():
                if kind in _LEAVES:
                    continue
                found[kind] += nodes
                for field in _fields_with_code(kind):
                    if isinstance(field(nodes[0]), list):
                        level += chain.from_iterable(map(field, nodes))
                    else:
                        level += map(field, nodes)
        return found


def tree_of(source: Source) -> Tree:
    """May raise Unjudgeable."""
    if source not in _latest:
        _latest.clear()  # first, so that the new tree takes the memory of the old
        _latest[source] = Tree(parse(source))
    return _latest[source]


@cache
def _fields_with_code(kind: type) -> list[Callable[[Any], Any]]:
    return [attrgetter(name) for name in getattr(kind, "_fields", ()) if name not in _LEAF_FIELDS]
