"""Reads the dependencies that pyproject.toml and setup.py declare."""

import ast
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import tomli
from packaging.utils import canonicalize_name

from nixl_checks.formats import python
from nixl_checks.formats.requirements import Item, Problem, Reference, Wanted, read_requirement
from nixl_checks.formats.text import Source
from nixl_checks.model.errors import Unjudgeable
from nixl_checks.model.finding import Place

# A comment, or one of the four kinds of TOML string.
_TOML_TOKEN = (
    r"""(?xs) \#[^\n]* | \"\"\".*?\"\"\"(?!") | '''.*?'''(?!') | "(?:[^"\\\n]|\\.)*" | '[^'\n]*' """
)


class Project(NamedTuple):
    name: str
    python: str  # the `requires-python` specifiers
    dependencies: list[Item]
    extras: dict[str, list[Item]]
    groups: dict[str, list[Item]]
    constraints: list[Item]


def read_project(source: Source) -> Project:
    return _setup_py(source) if source.path.endswith(".py") else _pyproject(source)


def _pyproject(source: Source) -> Project:
    try:
        tomli.loads(source.text)
    except ValueError as error:
        raise Unjudgeable(f"it is not valid TOML: {error}") from error
    document = _with_offsets(source.text)

    def items(values: Any) -> list[Item]:
        found: list[Item | None] = []
        for value in values if isinstance(values, list) else ():
            included = isinstance(value, dict)
            if isinstance(value := value.get("include-group") if included else value, str):
                text, offset = _split(value)
                place = source.place(offset + 1)
                found.append(
                    Reference("group", text, place)
                    if included
                    else read_requirement(text.strip(), place)
                )
        return [item for item in found if item]

    project, uv = _table(document, "project"), _table(_table(document, "tool"), "uv")
    groups = _lists(_table(document, "dependency-groups"), items)
    groups["dev"] = groups.get("dev", []) + items(uv.get("dev-dependencies"))
    limits = items(uv.get("constraint-dependencies"))
    return Project(
        canonicalize_name(_split(str(project.get("name", "")))[0]),
        _split(str(project.get("requires-python", "")))[0],
        items(project.get("dependencies")),
        _lists(_table(project, "optional-dependencies"), items),
        groups,
        [
            item._replace(is_constraint=True) if isinstance(item, Wanted) else item
            for item in limits
        ],
    )


def _with_offsets(text: str) -> dict[str, Any]:
    """The document, with each string value ending in its own offset, which tomli does not keep."""

    def marked(token: re.Match[str]) -> str:
        is_key = re.match(r"[ \t]*[=.]", text[token.end() : token.end() + 100])
        line = text[
            text.rfind("\n", max(0, token.start() - 200), token.start()) + 1 : token.start()
        ]
        if token[0][0] == "#" or is_key or re.fullmatch(r"\s*\[+[\w\"'. -]*", line[-200:]):
            return token[0]
        quote = token[0][:3] if token[0][:3] in ('"""', "'''") else token[0][0]
        return f"{token[0][: -len(quote)]}\u241f{token.start()}{quote}"

    return tomli.loads(re.sub(_TOML_TOKEN, marked, text))


def _split(value: str) -> tuple[str, int]:
    text, sign, offset = value.rpartition("\u241f")
    return (text, int(offset)) if sign and offset.isdecimal() else (value, 0)


def _table(table: dict[str, Any], key: str) -> dict[str, Any]:
    value = table.get(key)
    return value if isinstance(value, dict) else {}


def _lists(table: dict[str, Any], items: Callable[[Any], list[Item]]) -> dict[str, list[Item]]:
    return {canonicalize_name(name): items(values) for name, values in table.items()}


def _setup_py(source: Source) -> Project:
    keywords: dict[str | None, ast.expr] = {}
    assigned: dict[str, list[ast.expr]] = {}
    if "_require" in source.text:
        for node in ast.walk(python.parse(source)):
            if isinstance(node, ast.Call) and python.dotted(node.func).endswith("setup"):
                keywords.update((each.arg, each.value) for each in node.keywords)
            elif isinstance(node, ast.Assign):
                assigned.setdefault(python.dotted(node.targets[0]), []).append(node.value)
            elif isinstance(node, ast.AnnAssign | ast.AugAssign) and node.value:
                assigned.setdefault(python.dotted(node.target), []).append(node.value)
            elif isinstance(node, ast.Attribute) and node.attr in (
                "append",
                "extend",
                "insert",
                "remove",
            ):
                assigned.setdefault(python.dotted(node.value), []).append(node)

    def literal(node: ast.expr | None) -> ast.expr | None:
        """What a name stands for, if it is assigned once and never changed."""
        values = assigned.get(node.id, []) if isinstance(node, ast.Name) else []
        return values[0] if len(values) == 1 else node

    def items(whole: ast.expr | None) -> list[Item]:
        found: list[Item | None] = []
        pending, seen = [literal(whole)], set()
        for node in pending:
            if node in seen:
                continue
            seen.add(node)
            if isinstance(node, ast.BinOp):
                pending += [literal(node.left), literal(node.right)]
            elif isinstance(node, ast.List | ast.Tuple | ast.Starred):
                pending += map(
                    literal, [node.value] if isinstance(node, ast.Starred) else node.elts
                )
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                found.append(read_requirement(node.value.strip(), python.place_of(source, node)))
            elif node:
                found.append(_computed(python.place_of(source, node)))
        return [item for item in found if item]

    def string(node: ast.expr | None) -> str:
        return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""

    table = literal(keywords.get("extras_require"))
    extras = zip(table.keys, table.values, strict=True) if isinstance(table, ast.Dict) else ()
    return Project(
        canonicalize_name(string(literal(keywords.get("name")))),
        string(literal(keywords.get("python_requires"))),
        items(keywords.get("install_requires")),
        {canonicalize_name(string(key)): items(value) for key, value in extras},
        {},
        [],
    )


def _computed(place: Place) -> Item:
    return Problem(place, "these requirements are computed when setup.py runs", False, "*")
