"""Reads git attributes from a snapshot, which `git check-attr` cannot do before git 2.40."""

import re
from collections.abc import Callable, Iterator

from nixl_checks.formats.patterns import matcher

ATTRIBUTES_FILE = ".gitattributes"


def attribute(text_of: Callable[[str], str], local: str, path: str, name: str) -> str | None:
    """The value that `name=VALUE` gives to `path`. Deeper files, later lines and `local` win."""
    folders = ["", *(path[: match.end()] for match in re.finditer("/", path))]
    files = [(folder, text_of(folder + ATTRIBUTES_FILE)) for folder in folders]
    value = None
    for folder, text in [*files, ("", local)]:
        for pattern, setting in _settings(text, name) if name in text else ():
            if _matches(pattern, path.removeprefix(folder)):
                value = setting.partition("=")[2] or None
    return value


def _settings(text: str, name: str) -> Iterator[tuple[str, str]]:
    macros: dict[str, list[str]] = {}
    for line in text.split("\n"):
        if match := re.match(r'\s*(?:"([^"]+)"|([^\s#]\S*))\s+(.*)', line):
            pattern = match[1] or match[2]
            words = [each for word in match[3].split() for each in macros.get(word, [word])]
            own = [word for word in words if word.lstrip("-!").partition("=")[0] == name]
            if pattern.startswith("[attr]"):
                macros[pattern.removeprefix("[attr]")] = own
            else:
                yield from ((pattern, word) for word in own)


def _matches(pattern: str, path: str) -> bool:
    # Unlike in .gitignore, a pattern that names a folder does not reach the files in it.
    last_part = pattern.rpartition("/")[2]
    try:
        return matcher((pattern,))(path) and matcher((last_part,))(path.rpartition("/")[2])
    except ValueError:
        return False
