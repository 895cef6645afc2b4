"""Gitignore-style path patterns."""

import re
from collections.abc import Callable
from functools import cache

# One name with a star at either end or both, which may be tied to the root or to folders.
_PLAIN = r"(?P<root>/?)(?P<before>\*?)(?P<name>[\w.-]+)(?P<after>\*?)(?P<folder>/?)|\*"


@cache
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """A test for paths from the repository root. Raises ValueError for an invalid pattern."""
    if not patterns:
        return lambda path: False
    # Importing pathspec takes a third as long as a whole hook, so plain lists do without it.
    plain = [match for pattern in patterns if (match := re.fullmatch(_PLAIN, pattern))]
    if len(plain) == len(patterns):
        search = re.compile("|".join(map(_plain_regex, plain))).search
        return cache(lambda path: bool(search(f"\0/{path}")))
    from pathspec import GitIgnoreSpec

    try:
        return cache(GitIgnoreSpec.from_lines(patterns, backend="simple").match_file)
    except re.error as error:
        raise ValueError(str(error)) from error


def _plain_regex(pattern: re.Match[str]) -> str:
    """For a path written after a NUL and a slash."""
    if not pattern["name"]:
        return "/"
    start = (
        "\0/" + "[^/]*" * bool(pattern["before"])
        if pattern["root"]
        else "/" * (not pattern["before"])
    )
    end = "[^/]*" * bool(pattern["after"]) + ("/" if pattern["folder"] else r"(?:/|\Z)")
    return start + re.escape(pattern["name"]) + end
