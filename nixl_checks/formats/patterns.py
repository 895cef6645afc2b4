"""Gitignore-style path patterns."""

import re
from collections.abc import Callable
from functools import cache


@cache
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """A test for paths from the repository root. Raises ValueError for an invalid pattern."""
    if not patterns:
        return lambda path: False
    if patterns == ("*",):
        return lambda path: True
    from pathspec import GitIgnoreSpec

    try:
        return cache(GitIgnoreSpec.from_lines(patterns, backend="simple").match_file)
    except re.error as error:
        raise ValueError(str(error)) from error
