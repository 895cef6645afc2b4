"""Follows `git clone` and `cd`, to tell whose version a later `git checkout` names."""

import re
from collections.abc import Iterator
from functools import cache

from nixl_checks.facts.versions.spellings import compiled, with_parts

# Each choice starts with a plain letter, which lets the search skip ahead.
_STEP = r"""(?xm)
    git(?<!\wgit)[ ]+ (?:-C[ ]+(?P<folder>\S+)[ ]+)? (?P<verb>clone|checkout|switch|reset)\b
        (?P<arguments> (?:\\\n|[^\n&;|`\#]){0,500} )
  | cd(?<![\w/.-]cd) [ ]+ (?P<entered>[^\s&;|`]+)
  | pushd [ ]+ (?P<pushed>[^\s&;|`]+)
  | WORKDIR [ ]+ (?P<workdir>\S+)
  | popd\b | RUN(?<=^RUN)\b | run:
"""
_REVISION = r"""(?<![^\s"'=])(?:(?:refs/)?tags/|origin/)?(?:v?<V>|<SHA>)(?![^\s"')])"""
_TAKES_A_VALUE = (
    *("-b", "--branch", "--depth", "-c", "--config", "-o", "--origin"),
    *("-j", "--jobs", "--filter", "--reference"),
)


def checkouts(text: str, name: str) -> Iterator[re.Match[str]]:
    """The versions and commits that are checked out in a clone of the component `name`."""
    origins: dict[str, str] = {}  # by the last part of each clone's folder
    current = workdir = ""
    for step in re.finditer(_STEP, text):
        if step["workdir"]:
            current = workdir = _last_part(step["workdir"])
        elif entered := step["entered"] or step["pushed"]:
            current = _last_part(entered)
        elif not step["verb"]:
            current = workdir
        elif step["verb"] == "clone":
            if operands := _operands(step["arguments"]):
                origin = _last_part(operands[0]).removesuffix(".git")
                folder = _last_part(operands[1]) if operands[1:] else origin
                origins[current if folder == "." else folder] = origin
                if branch := re.search(r"(?:\s-b|--branch)[=\s]+\S+", step["arguments"]):
                    start = step.start("arguments")
                    span = start + branch.start(), start + branch.end()
                    yield from _revisions(text, span, origin, name)
        else:
            folder = _last_part(step["folder"] or current)
            yield from _revisions(text, step.span("arguments"), origins.get(folder, folder), name)


def _revisions(text: str, span: tuple[int, int], origin: str, name: str) -> Iterator[re.Match[str]]:
    # The origin is the end of a URL, or a variable that holds one.
    is_component = compiled(r"(?i:<WORD>(?:_(?:git_)?(?:repo|url)\w*)?)", name).fullmatch
    if is_component(origin):
        yield from _revision().finditer(text, *span)


@cache
def _revision() -> re.Pattern[str]:
    return re.compile(with_parts(_REVISION))


def _operands(arguments: str) -> list[str]:
    words = iter(arguments.replace("\\\n", " ").split())
    operands = []
    for word in words:
        if word in _TAKES_A_VALUE:
            next(words, None)
        elif not word.startswith("-") and ">" not in word and word != "\\":
            operands.append(word)
    return operands


def _last_part(path: str) -> str:
    return path.strip("\"'()/").rpartition("/")[2].strip("\"'${}")
