"""An audit as text or JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from nixl_checks.engine.replay import Episode, History
from nixl_checks.model.finding import Finding
from nixl_checks.repo.history import Commit
from nixl_checks.report import json, versions
from nixl_checks.report.audit import Audit
from nixl_checks.report.terminal import columns, counted, painted, printable
from nixl_checks.report.text import skipped_lines, totals

_WORST_FILES = 10


def by_rule(findings: Sequence[Finding]) -> list[tuple[str, int, int]]:
    """Each rule with its numbers of findings and of fixable ones, most frequent first."""
    counts = Counter(f"{finding.check}/{finding.rule}" for finding in findings)
    fixable = Counter(f"{finding.check}/{finding.rule}" for finding in findings if finding.edits)
    return [(rule, count, fixable[rule]) for rule, count in counts.most_common()]


def worst_files(findings: Sequence[Finding]) -> list[tuple[str, int]]:
    return Counter(finding.place.path for finding in findings).most_common(_WORST_FILES)


def as_text(audit: Audit, colour: bool) -> str:
    findings = audit.result.findings
    rules = [
        (f"{n:,}", rule, f"{fixable:,} fixable" * bool(fixable))
        for rule, n, fixable in by_rule(findings)
    ]
    idle = [
        (str(each.place), f"ignore[{', '.join(each.ids)}]") for each in audit.unused_suppressions
    ]
    sections = {
        f"Audit of {audit.name} ({audit.description})": [f"  {totals(audit.result)}"],
        "Findings by rule": columns(rules),
        "Worst files": columns([(f"{count:,}", path) for path, count in worst_files(findings)]),
        "Skipped": [f"  {line}" for line in skipped_lines(audit.result.skipped)],
        "Unused suppressions, which no longer silence anything": columns(idle),
        "History": list(_history_lines(audit.history)) if audit.history else [],
    }
    blocks = [
        "\n".join([painted(printable(title), "bold", colour), *map(printable, lines)])
        for title, lines in sections.items()
        if lines
    ]
    blocks += ["`nixl-checks check` or `--html FILE` shows each finding with its fix."] * bool(
        findings
    )
    return "\n\n".join(blocks) + "\n"


def as_json(audit: Audit) -> str:
    report = json.as_object(audit.result) | {
        "unused_suppressions": [
            {"path": each.place.path, "line": each.place.line, "ids": each.ids}
            for each in audit.unused_suppressions
        ],
        "components": versions.objects(audit.surveys),
    }
    if history := audit.history:
        report["history"] = {
            "commits": len(history.commits),
            "episodes": list(map(_episode_object, history.episodes)),
            "skipped": json.skipped_objects(history.skipped),
        }
    return json.dumped(report)


def _history_lines(history: History) -> Iterator[str]:
    commits, episodes = history.commits, history.episodes
    mended = sum(bool(episode.mended) for episode in episodes)
    yield (
        f"  {counted(len(commits), 'commit')} from {commits[0].date} to {commits[-1].date}: "
        f"{counted(len(episodes), 'finding')}, {mended:,} mended."
    )
    table = [
        (
            f"{each.introduced.oid[:9]} {each.introduced.date}" if each.introduced else "earlier",
            f"{each.mended.oid[:9]} {each.mended.date}" if each.mended else "still open",
            str(each.days),
            each.finding.rule,
            each.finding.place.path
            + f" ({each.finding.subject[:40]})" * bool(each.finding.subject),
        )
        for each in episodes
    ]
    yield from columns(
        [("BROUGHT BY", "MENDED BY", "DAYS", "RULE", "FILE"), *table] if table else []
    )
    yield from (f"  at some commit, {line}" for line in skipped_lines(history.skipped))


def _episode_object(episode: Episode) -> dict[str, Any]:
    def commit(found: Commit | None) -> dict[str, str] | None:
        return (
            {"commit": found.oid, "date": found.date, "subject": found.subject} if found else None
        )

    finding = episode.finding
    return {
        "check": finding.check,
        "rule": finding.rule,
        "path": finding.place.path,
        "subject": finding.subject,
        "message": finding.message,
        "introduced": commit(episode.introduced),
        "mended": commit(episode.mended),
        "days": episode.days,
    }
