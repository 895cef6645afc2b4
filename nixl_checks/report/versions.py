"""The table of each component's versions and sites."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from nixl_checks.facts.versions.sites import Site
from nixl_checks.facts.versions.survey import Survey
from nixl_checks.model.finding import Place, Rewrite, Skipped
from nixl_checks.report.json import dumped, skipped_objects
from nixl_checks.report.terminal import columns, counted, printable
from nixl_checks.report.text import skipped_lines

_ROLE_ORDER = ("pin", "floor", "prose floor", "image", "mention")


class Bump(NamedTuple):
    rewrites: dict[str, Rewrite]
    left: list[Site]  # for a person to look at
    skipped: list[Skipped]


class Row(NamedTuple):
    version: str
    role: str
    place: Place
    status: str


def rows(survey: Survey) -> list[Row]:
    """One row for each version on each line: pins first, and newest first."""
    voting = set(survey.pins)
    ordered = sorted(survey.sites, key=lambda site: site.release.order, reverse=True)
    found: dict[tuple[object, ...], Row] = {}
    for site in sorted(ordered, key=lambda site: _ROLE_ORDER.index(site.role)):
        status = ("too high" if site.role == "floor" else "lags") if survey.lags(site) else ""
        status = "suppressed" if site.role == "pin" and site not in voting else status
        row = Row(_version(site), site.role.removeprefix("prose "), site.place, status)
        found.setdefault((*site.place[:2], site.release.version, row.role), row)
    return list(found.values())


def as_text(surveys: Sequence[Survey], skipped: Sequence[Skipped]) -> str:
    lines = []
    for survey in surveys:
        reference = f"reference {survey.reference}" if survey.reference else "no pins"
        lines.append(f"{survey.component.name}: {reference}")
        table = [(row.version, row.role, row.status, str(row.place)) for row in rows(survey)]
        lines += [*columns([("VERSION", "ROLE", "STATUS", "SITE"), *table] if table else []), ""]
    return "\n".join([*map(printable, lines), *skipped_lines(skipped)]).rstrip() + "\n"


def as_json(surveys: Sequence[Survey], skipped: Sequence[Skipped]) -> str:
    return dumped(
        {"version": 1, "components": objects(surveys), "skipped": skipped_objects(skipped)}
    )


def objects(surveys: Sequence[Survey]) -> list[dict[str, Any]]:
    return [
        {
            "name": survey.component.name,
            "reference": str(survey.reference) if survey.reference else None,
            "sites": [
                {
                    **row.place._asdict(),
                    "version": row.version,
                    "role": row.role,
                    "status": row.status,
                }
                for row in rows(survey)
            ],
        }
        for survey in surveys
    ]


def bump_summary(bump: Bump, written: bool) -> str:
    verb = "Changed" if written else "Would change"
    lines = [
        f"{verb} {counted(len(bump.rewrites), 'file')}."
        if bump.rewrites
        else "Every pin already agrees."
    ]
    if bump.left:
        table = dict.fromkeys(
            (_version(s), s.role.removeprefix("prose "), str(s.place)) for s in bump.left
        )
        lines += ["Left for you to review:", *columns(list(table))]
    if bump.rewrites:
        lines.append("Any checksum of a download needs updating by hand.")
    return "\n".join([*map(printable, lines), *skipped_lines(bump.skipped)]) + "\n"


def _version(site: Site) -> str:
    return site.commit[:12] or str(site.release)
