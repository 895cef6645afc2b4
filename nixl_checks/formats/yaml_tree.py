"""Reads YAML as a stream of events, so that tags run nothing and aliases expand to nothing."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from nixl_checks.system.limits import require_depth


class Scalar(NamedTuple):
    value: str
    line: int  # where its text begins
    last_line: int


Node = Scalar | list["Node"] | dict[str, "Node"]
Table = dict[str, Node]


def events(text: str, fast: bool = True) -> Iterator[Any]:
    """Raises yaml.YAMLError where the text is not YAML."""
    depth, anchors = 0, set()
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader) if fast else yaml.SafeLoader
    for event in yaml.parse(text, loader):
        if isinstance(event, yaml.AliasEvent) and event.anchor not in anchors:
            problem = f"the alias *{event.anchor} has no anchor"
            mark: Any = event.start_mark
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=mark)
        if isinstance(event, yaml.NodeEvent):
            anchors.add(event.anchor)
        if isinstance(event, yaml.CollectionStartEvent):
            require_depth(depth := depth + 1)
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        yield event


def documents(text: str) -> list[Node]:
    """Each document as lists, dictionaries and scalars. An alias shares its anchor's node."""
    stack: list[tuple[Any, list[Node]]] = [(None, [])]
    anchors: dict[str | None, Node] = {}
    for event in events(text):
        node: Node
        if isinstance(event, yaml.CollectionStartEvent):
            stack.append((event, []))
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            event, items = stack.pop()
            node = _mapping(items) if isinstance(event, yaml.MappingStartEvent) else items
        elif isinstance(event, yaml.ScalarEvent) and event.start_mark and event.end_mark:
            first = event.start_mark.line + 1 + (event.style in ("|", ">"))
            node = Scalar(event.value, first, event.end_mark.line + 1)
        elif isinstance(event, yaml.AliasEvent):
            node = anchors.get(event.anchor, [])
        else:
            continue
        anchors[event.anchor] = node
        stack[-1][1].append(node)
    return stack[0][1]


def _mapping(items: list[Node]) -> dict[str, Node]:
    pairs = zip(items[::2], items[1::2], strict=True)
    own = {key.value: value for key, value in pairs if isinstance(key, Scalar)}
    merged = own.pop("<<", [])
    for base in merged if isinstance(merged, list) else [merged]:
        if isinstance(base, dict):
            own = {**base, **own}
    return own


def table(node: Node | None) -> Table:
    return node if isinstance(node, dict) else {}


def string(node: Node | None) -> str:
    return node.value if isinstance(node, Scalar) else ""


def listed(node: Node | None) -> list[Node]:
    """The items of a list, or else the one node that stands for a list of itself."""
    if node is None:
        return []
    return node if isinstance(node, list) else [node]
