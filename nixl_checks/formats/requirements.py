"""Reads requirements, and pip's files of them."""

import re
import shlex
from collections.abc import Iterator
from typing import Literal, NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from nixl_checks.formats.text import Source
from nixl_checks.model.finding import Place, Skipped

_OPTION = r"(?:(?P<short>-[rce])|(?P<long>--[a-z-]+))[ \t=]*(?P<value>.*)"
_LOCATION = r"\w[\w+.-]*://|file:|[./~]|[^@;=<>]*(?:/|\.(?:whl|zip|tar\.gz|tgz)\b)"
_LONGEST_REQUIREMENT = 2000


class Wanted(NamedTuple):
    requirement: Requirement
    place: Place
    is_constraint: bool = False

    @property
    def name(self) -> str:
        return canonicalize_name(self.requirement.name)


class Reference(NamedTuple):
    """More requirements, kept elsewhere."""

    kind: Literal["requirements", "constraints", "project", "group"]
    target: str  # a path, a folder with `[extras]`, or `[path:]group`
    place: Place


class Problem(NamedTuple):
    """Something that takes part in an install, but could not be read."""

    place: Place
    cause: str
    # False for what is normal in a build script, such as a variable or a generated file.
    is_mistake: bool = True
    # For text with an unknown variable: the package that it is about, or "*" for any.
    hides: str = ""

    def as_skipped(self) -> Skipped:
        return Skipped(self.place.path, f"line {self.place.line}: {self.cause}")


Item = Wanted | Reference | Problem


def read_requirement(text: str, place: Place) -> Item | None:
    """One argument of `pip install`, or one line. None for a URL or an archive."""
    if re.match(_LOCATION, text[:_LONGEST_REQUIREMENT]):
        is_folder = re.match(r"\.(?![^[]*\.(?:whl|zip|gz|tgz)\b)", text)
        return Reference("project", text, place) if is_folder else None
    try:
        return Wanted(Requirement(text[:_LONGEST_REQUIREMENT]), place)
    except (InvalidRequirement, SyntaxError, ValueError):
        return Problem(place, f"`{text[:80]}` is not a valid requirement")


def unresolved(text: str, written: str, place: Place) -> Problem:
    """The problem with a requirement whose `text` has a hole where a variable was."""
    name = re.match(r"[\w.-]+(?=\s*[][<>=!~;@])", text)
    # A path such as `$DIST/pkg.whl` is no cap, whatever the variable holds.
    hides = canonicalize_name(name[0]) if name else "" if "/" in text else "*"
    if re.fullmatch(r"[\w.-]+\[[^]]*\]", text):  # only an extra is unknown, and there is no cap
        hides = ""
    return Problem(place, f"the variable in `{written[:80]}` has no known value", False, hides)


def read_requirements_file(source: Source) -> list[Item]:
    items = (_item(text, place) for text, place in _logical_lines(source))
    return [item for item in items if item]


def _item(text: str, place: Place) -> Item | None:
    if not text.startswith("-"):
        text = re.split(r"\s--?[a-zA-Z]", text, maxsplit=1)[0].strip()
        is_location = re.search(r"://", text)
        return (
            unresolved(text, text, place)
            if "${" in text and not is_location
            else read_requirement(text, place)
        )
    if not (option := re.match(_OPTION, text)):
        return None
    name = option["short"] or option["long"]
    try:
        value = next(iter(shlex.split(option["value"][:_LONGEST_REQUIREMENT])), "")
    except ValueError as error:
        return Problem(place, f"`{text[:80]}` cannot be read: {error}")
    if name in ("-e", "--editable"):
        return Reference("project", value, place) if value.startswith(".") else None
    if name in ("-r", "--requirement"):
        return Reference("requirements", value, place)
    return Reference("constraints", value, place) if name in ("-c", "--constraint") else None


def _logical_lines(source: Source) -> Iterator[tuple[str, Place]]:
    parts: list[str] = []
    for number, line in enumerate([*source.lines, ""], 1):
        if line.endswith("\\") and not line.lstrip().startswith("#"):
            parts.append(line[:-1])
            continue
        whole = "".join([*parts, f" {line}" if line.lstrip().startswith("#") else line])
        if text := re.split(r"(?<!\S)#", whole, maxsplit=1)[0].strip():
            first = number - len(parts)
            yield text, Place(source.path, first, len(whole) - len(whole.lstrip()) + 1)
        parts = []
