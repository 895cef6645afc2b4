"""What each language's judge returns."""

import re
from collections.abc import Callable
from typing import NamedTuple

from nixl_checks.formats.text import Source
from nixl_checks.model.finding import Finding, Place, Related

MOST_FINDINGS = 1000  # of one rule in one file
_TEMPLATE_TAG = r"(?m)^[ \t]*\{%[-+ ]|\{\{-? *cookiecutter\b"


class Damage(NamedTuple):
    line: int
    column: int
    message: str
    remedy: str = "restore or correct the syntax at this line"
    notes: tuple[tuple[int, str], ...] = ()  # other lines, and what they have to do with it

    def seen_by_parser(self, parser: "Damage") -> "Damage":
        return self._replace(notes=(*self.notes, (parser.line, parser.message)))


Judge = Callable[[Source], Damage | None]


def damage_at(source: Source, offset: int, message: str, remedy: str) -> Damage:
    _, line, column = source.place(offset)
    return Damage(line, column, message, remedy)


def never_closed(source: Source, offset: int, what: str, closer: str) -> Damage:
    return damage_at(source, offset, f"this {what} is never closed", f"add the missing {closer}")


def defined_twice(what: str, name: str, first: Place, again: Place) -> Finding:
    return Finding(
        "duplicate-definition",
        again,
        f"the {what} `{name[:200]}` is defined twice in one scope",
        "keep one copy, with what the other adds to it",
        subject=name,
        related=(Related(first, "the earlier copy"),),
    )


def is_template(source: Source) -> bool:
    """Whether the file holds tags that no language but a template has."""
    return bool(re.search(_TEMPLATE_TAG, source.text))
