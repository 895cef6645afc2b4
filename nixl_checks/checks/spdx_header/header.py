"""Reads a file's copyright and licence lines."""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from nixl_checks.checks.spdx_header.years import YEARS, Years, read_years
from nixl_checks.formats.comments import leading_comment_lines, lines_of
from nixl_checks.formats.text import Source
from nixl_checks.model.finding import Place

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
_YEARS_LAST = rf"[\s,](?=(?:19|20)\d\d)(?P<years>{YEARS})$"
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


@lru_cache(maxsize=4096)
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
        if may_match and (parsed := _parse_notice(line[:_LONGEST_LINE])):
            column, is_spdx, holder, years = parsed
            place = Place(source.path, text.count("\n", 0, offset) + 1, column)
            notices.append(Notice(place, offset, line, is_spdx, holder, years))
    return Header(tuple(notices), tuple(license_lines), not text)


@lru_cache(maxsize=4096)  # most files share their line with many others
def _parse_notice(line: str) -> tuple[int, bool, str, Years | None] | None:
    if not (match := _NOTICE.search(line)):
        return None
    holder = _AFTER_HOLDER.split(match["rest"], maxsplit=1)[0].rstrip(" \t.,;*#/")
    years = None
    if match["years"]:
        years = read_years(match["years"], match.start("years"))
    elif last := re.search(_YEARS_LAST, holder):
        years = read_years(last["years"], match.start("rest") + last.start("years"))
        holder = holder[: last.start()].rstrip(" ,.")
    column = match.start("tag" if match["tag"] else "plain") + 1
    return column, bool(match["tag"]), holder, years
