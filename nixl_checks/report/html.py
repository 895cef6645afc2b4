"""An audit as one self-contained page."""

import base64
import hashlib
from typing import NamedTuple

import jinja2

from nixl_checks import __version__
from nixl_checks.data import read_data
from nixl_checks.engine.replay import Episode, History
from nixl_checks.report import summary, versions
from nixl_checks.report.audit import Audit
from nixl_checks.report.terminal import printable

_THINNEST_BAR = 0.6


class _Bar(NamedTuple):
    """The episodes of one rule that came and went together, placed in percent of the range."""

    episodes: list[Episode]
    start: float
    width: float


def page(audit: Audit) -> str:
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["text"] = lambda value: printable(str(value))
    style, script = read_data("page/style.css"), read_data("page/filter.js")
    findings = audit.result.findings
    return environment.from_string(read_data("page/audit.html.j2")).render(
        audit=audit,
        version=__version__,
        style=style,
        script=script,
        policy="default-src 'none'; img-src data:; "
        f"style-src {_digest(style)}; script-src {_digest(script)}",
        rules=summary.by_rule(audit),
        worst_files=summary.worst_files(findings),
        checks=sorted({finding.check for finding in findings}),
        tables=[(survey, versions.rows(survey)) for survey in audit.surveys],
        bars=_bars(audit.history) if audit.history else [],
    )


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _bars(history: History) -> list[_Bar]:
    times = [commit.timestamp for commit in history.commits]
    first, last = min(times), max(times)
    groups: dict[tuple[object, ...], list[Episode]] = {}
    for each in history.episodes:
        groups.setdefault((each.finding.rule, each.introduced, each.mended), []).append(each)
    bars = []
    for episodes in groups.values():
        _, introduced, mended, _ = episodes[0]
        start = (
            100 * ((introduced.timestamp if introduced else first) - first) / (last - first or 1)
        )
        end = 100 * (mended.timestamp - first) / (last - first or 1) if mended else 100
        start = min(start, 100 - _THINNEST_BAR)
        bars.append(_Bar(episodes, round(start, 2), round(max(end - start, _THINNEST_BAR), 2)))
    return bars
