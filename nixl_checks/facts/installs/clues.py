"""Tells from a file's text alone, with no parser, whether its installs can interest a check."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from nixl_checks.facts.installs.readers import may_install, role_of
from nixl_checks.facts.view import View
from nixl_checks.formats.text import Source

# Each begins with plain text, which makes it quick to search for.
_NAMES_A_FILE = (
    r"pip(?:[^\n&;|]|\\\n){0,2000}?\s"
    r"(?:-[a-z]*[rc]|--(?:requirem|cons|overr|gr|excludes?[ =])|sync)",
    r"""-(?<!\w-)(?:r|c|-(?:requirem|cons|overr)\w*)"""
    r"""[\s="']*[^\s"']{1,200}\.(?:txt|in|pip|lock)\b""",
    r"pip(?:-requirement|-constraint| *:)",
    r"uv-(?:constraint|override|exclude|config-file)",
    r"--config-file",
    r"\[testenv",
)
_HAS_DYNAMIC_FILES = r"\bfile *:|(?s:setuptools\.dynamic.*(?:dependencies|\.txt))"


class Clue(NamedTuple):
    """A word in lower case and with `-` for `_`, and a pattern that such text must also hold."""

    word: str
    pattern: str = ""


# An install is of interest if its files hold every clue of one of these groups.
Interest = tuple[frozenset[Clue], ...]


class Screen:
    def __init__(self, view: View, interest: Callable[[], Interest] | None) -> None:
        self._view = view
        self._get_interest = interest

    def passes(self, path: str) -> bool:
        """Whether a file is worth parsing. One that names other files always is."""
        view = self._view
        if role_of(path) != "commands":
            return True
        if not view.facts(may_install, path):
            return False
        if not self._get_interest or view.facts(names_a_file, path):
            return True
        clues = view.facts(_clues, path, self._interest) or frozenset()
        if self._is_enough(clues):
            return True
        # A command may install any project, and uv may read any project's settings.
        return self._is_enough(clues | self._in_projects)

    @cached_property
    def _interest(self) -> Interest:
        return self._get_interest() if self._get_interest else ()

    def _is_enough(self, clues: frozenset[Clue]) -> bool:
        return any(group <= clues for group in self._interest)

    @cached_property
    def _in_projects(self) -> frozenset[Clue]:
        found: set[Clue] = set()
        for path in self._view.paths(_is_project_or_settings):
            found.update(self._view.peek(_project_clues, path, self._interest) or ())
        return frozenset(found)


def plain(text: str) -> str:
    """In lower case and with `-` for `_`, as package names are compared."""
    return text.lower().replace("_", "-")


def _is_project_or_settings(path: str) -> bool:
    return path.endswith((".toml", "setup.py", "setup.cfg")) and bool(role_of(path))


def names_a_file(source: Source) -> bool:
    text = plain(source.text)
    return any(re.search(pattern, text) for pattern in _NAMES_A_FILE)


def _clues(source: Source, interest: Interest) -> frozenset[Clue]:
    text = plain(source.text)
    wanted = frozenset().union(*interest)
    return frozenset(clue for clue in wanted if clue.word in text and re.search(clue.pattern, text))


def _project_clues(source: Source, interest: Interest) -> frozenset[Clue]:
    if re.search(_HAS_DYNAMIC_FILES, source.text):  # which may hold anything
        return frozenset().union(*interest)
    return _clues(source, interest)
