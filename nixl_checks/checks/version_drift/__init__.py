"""Versions of one component that disagree across the repository."""

import shlex
from collections.abc import Iterator

from nixl_checks.checks.version_drift.components import load_components
from nixl_checks.checks.version_drift.survey import sites_in, survey
from nixl_checks.facts.versions.component import Component
from nixl_checks.facts.versions.sites import Site
from nixl_checks.facts.versions.survey import Survey
from nixl_checks.facts.view import View
from nixl_checks.formats.suppressions import how_to_suppress
from nixl_checks.model.finding import Finding, Outcome, Related, Skipped

_MOST_RELATED = 20


def reads(path: str) -> bool:
    return True


def check_repository(view: View) -> Iterator[Outcome]:
    for component in load_components(view.options):
        if _is_concerned(view, component):
            yield from _outcomes(survey(view, component))
        elif component.own_patterns:
            survey(view, component)  # refuses a pattern that matches nothing


def _is_concerned(view: View, component: Component) -> bool:
    if view.changed is None or view.settings_changed:
        return True
    sites = [site for path in view.targets() for site in sites_in(view, component, path)]
    if view.base:  # a pin that went may have been the newest
        sites += [site for path in view.changed for site in sites_in(view.base, component, path)]
    return any(site.role in ("pin", "floor") for site in sites)


def _outcomes(found: Survey) -> Iterator[Outcome]:
    name = found.component.name
    for pin in found.pins:
        if pin.commit and found.reference:
            reason = f"line {pin.place.line}: {name} is pinned to a commit, which has no order"
            yield Skipped(pin.place.path, reason)
    by_line = {
        (*site.place[:2], site.role): site for site in reversed(found.sites) if found.lags(site)
    }
    for site in by_line.values():
        yield _unmet_floor(found, site) if site.role == "floor" else _drift(found, site)


def _drift(found: Survey, site: Site) -> Finding:
    name = found.component.name
    origin = "the settings ask for" if found.component.reference else "the newest pin is"
    command = shlex.join(["nixl-checks", "bump", name, str(found.reference)])
    return Finding(
        "drift",
        site.place,
        f"{name} is pinned to {site.release} here, but {origin} {found.reference}",
        f"run `{command}`; if the difference is deliberate, "
        f"mark it with the comment `{how_to_suppress('drift')}`",
        subject=name,
        related=_reference_sites(found),
    )


def _unmet_floor(found: Survey, site: Site) -> Finding:
    name = found.component.name
    return Finding(
        "unmet-floor",
        site.place,
        f"the build needs {name} {site.release} or later, but {found.reference} is pinned",
        f"raise the pins with `nixl-checks bump {name} VERSION`, or lower this minimum",
        subject=name,
        related=_reference_sites(found),
    )


def _reference_sites(found: Survey) -> tuple[Related, ...]:
    reference = found.reference
    lines = {
        pin.place[:2]: Related(pin.place, f"pinned to {pin.release}")
        for pin in sorted(found.pins, key=lambda pin: pin.release.order)
        if reference and pin.release.version and pin.release.agrees_with(reference)
    }
    return tuple(sorted(lines.values())[:_MOST_RELATED])
