"""Finds the code blocks of a Markdown file."""

import re
from collections.abc import Sequence

_FENCE = re.compile(r"[ \t>]*(?:[-*+] +|\d+\. +)?(?P<fence>`{3,}(?!.*`)|~{3,})(?P<info>.*)")


def fenced_lines(lines: Sequence[str]) -> set[int]:
    """The numbers of the lines inside code fences."""
    inside, opened = set(), ""
    for number, line in enumerate(lines, 1):
        match = _FENCE.match(line[:200]) if "```" in line or "~~~" in line else None
        if not opened:
            opened = match["fence"] if match else ""
        elif match and match["fence"].startswith(opened) and not match["info"].strip():
            opened = ""
        else:
            inside.add(number)
    return inside
