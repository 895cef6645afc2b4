"""Reads a file's copyright and licence lines."""

import re
from itertools import islice
from typing import NamedTuple

from nixl_checks.checks.spdx_header.years import YEARS, Years, read_years
from nixl_checks.finding import Place
from nixl_checks.formats.comments import leading_comment_lines, lines_of
from nixl_checks.formats.text import Source

LICENSE_TAG = "SPDX-License-Identifier:"
_SIGN = r"(?:(?i:copyright\b:?|\(c\))|©)"
_NOTICE = re.compile(
    rf"""(?x)
    (?: (?P<tag>SPDX-FileCopyrightText:) \s*
      | ^[\W_]*? (?:(?i:rem|dnl)\s+)? (?P<plain>) (?=(?i:copyright)\b|©) )
    (?:{_SIGN}\s*)*
    (?:(?P<years>{YEARS}) [\s,.]*)? (?:{_SIGN}\s*)? (?:by\s+)?
    (?P<rest>.*)
    """
)
_YEARS_LAST = re.compile(rf"[\s,] (?=(?:19|20)\d\d) (?P<years>{YEARS}) $", re.VERBOSE)
_AFTER_HOLDER = re.compile(r"(?i)all\s+rights\s+reserved|\*/|-->|#[}>]|\*\)|<[^<>]*[@/]|SPDX-")
_LONGEST_LINE = 400


class Notice(NamedTuple):
    """One copyright line."""

    place: Place
    offset: int  # of the line
    line: str
    is_spdx: bool
    holder: str
    years: Years | None

    @property
    def prefix(self) -> str:
        return self.line[: self.place.column - 1]


class Header(NamedTuple):
    notices: tuple[Notice, ...]
    license_lines: tuple[str, ...]
    is_empty_file: bool


def holder_key(holder: str) -> str:
    """One spelling for a holder, whatever its letter case, spacing and punctuation."""
    return " ".join(re.sub(r"[.,]", " ", holder).casefold().split())


def read_header(source: Source, window: int | None) -> Header:
    """Read the leading comments or, with a `window`, that many lines of any kind."""
    text = source.text
    lines = islice(lines_of(text), window) if window else leading_comment_lines(source.path, text)
    notices, license_lines = [], []
    for offset, line in lines:
        if LICENSE_TAG in line:
            license_lines.append(line)
        may_match = "opyright" in line or "OPYRIGHT" in line or "©" in line
        if may_match and (match := _NOTICE.search(line[:_LONGEST_LINE])):
            place = Place(source.path, text.count("\n", 0, offset) + 1)
            notices.append(_notice(match, place, offset, line))
    return Header(tuple(notices), tuple(license_lines), not text)


def _notice(match: re.Match[str], place: Place, offset: int, line: str) -> Notice:
    holder = _AFTER_HOLDER.split(match["rest"], maxsplit=1)[0].rstrip(" \t.,;*#/")
    years = None
    if match["years"]:
        years = read_years(match["years"], offset + match.start("years"))
    elif last := _YEARS_LAST.search(holder):
        years = read_years(last["years"], offset + match.start("rest") + last.start("years"))
        holder = holder[: last.start()].rstrip(" ,.")
    column = match.start("tag" if match["tag"] else "plain") + 1
    return Notice(place._replace(column=column), offset, line, bool(match["tag"]), holder, years)
