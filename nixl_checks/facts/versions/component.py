"""A component, and the ways in which its version is written."""

import re
from typing import NamedTuple

from nixl_checks.facts.versions.release import Release

_PARTS = {
    # pkg-config writes patch 0, build 098 as `3.5.0098`.
    "<V>": r"(?P<version>\d{1,3}\.\d{1,3}(?:\.(?:\d(?=\d{3}\b)|\d{1,3}|x))?)"
    r"(?:\d{3})?(?!\d|\.\d|[a-z]{4})",
    "<B>": r"(?P<build>\d{6})(?!\d)",
    "<T>": r"(?P<train>\d\d\.\d\d)(?!\d)",
    "<VAR>": r"\$[{(]?(?P<variable>[A-Za-z_]\w*)[})]?",
    "<SHA>": r"(?P<commit>[0-9a-f]{40})\b",
    "<OTHER>": r"(?P<other>\d[\d.]*)",
}


class Spelling(NamedTuple):
    role: str
    pattern: str
    under: str = ""
    multiline: bool = False
    needs: str = ""


class Component(NamedTuple):
    name: str
    # A file without one of these has no site. With none, every file must be read.
    words: tuple[str, ...]
    spellings: tuple[Spelling, ...]
    own_patterns: tuple[str, ...]
    highest_major: int
    reference: Release | None


def with_parts(pattern: str) -> str:
    return re.sub("|".join(_PARTS), lambda match: _PARTS[match[0]], pattern)
