"""Finds conflict markers inside a notebook's cells, where nbdime leaves them in valid JSON."""

import json
import re
from collections.abc import Callable

from nixl_checks.formats.text import Source, decode
from nixl_checks.model.finding import Finding, Place

_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_SOURCE = rf'"source"\s*:\s*(?:\[\s*)?(?P<strings>(?:{_STRING}[\s,]*?(?=[]}}"]))+)'
# Around whole cells, nbdime writes each marker as a cell of red text.
_DECORATION = r'</?(?:span|b)(?: style="color:red")?>'


def markers_in_cells(source: Source, find: Callable[[Source], list[Finding]]) -> list[Finding]:
    """What `find` says of the cells' text, placed in the notebook."""
    lines: list[str] = []
    places: list[Place] = []
    for cell in re.finditer(_SOURCE, source.text):
        for string in re.compile(_STRING).finditer(source.text, *cell.span("strings")):
            for line in _text_of(string[0]).splitlines():
                lines.append(re.sub(_DECORATION, "", line))
                places.append(source.place(string.start()))
        lines.append("")
        places.append(source.place(cell.end()))
    cells = decode("cells.md", "\n".join(lines).encode(errors="replace"))
    return [
        finding._replace(
            place=places[finding.place.line - 1],
            message="a cell holds a conflict marker",
            related=tuple(
                each._replace(place=places[each.place.line - 1]) for each in finding.related
            ),
        )
        for finding in (find(cells) if cells else ())
    ]


def _text_of(string: str) -> str:
    try:
        return str(json.loads(string))
    except ValueError:  # broken-syntax reports it
        return ""
