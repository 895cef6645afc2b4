"""Gathers a component's sites from the whole repository, and settles its reference version."""

from nixl_checks.checks.version_drift.components import load_components
from nixl_checks.facts.versions.component import Component
from nixl_checks.facts.versions.release import Release
from nixl_checks.facts.versions.sites import Site, read_sites
from nixl_checks.facts.versions.survey import Survey
from nixl_checks.facts.view import View
from nixl_checks.model.errors import Refusal
from nixl_checks.model.finding import Skipped
from nixl_checks.settings.loading import SETTINGS_FILE


def sites_in(view: View, component: Component, path: str) -> list[Site]:
    if view.is_excluded(path) or path.rpartition("/")[2] == SETTINGS_FILE:
        return []
    sites = view.facts(read_sites, path, component) or []
    if view.options.get("image-tags"):
        return [site._replace(role="pin") if site.role == "image" else site for site in sites]
    return sites


def survey(view: View, component: Component) -> Survey:
    paths = view.search(component.words) if component.words else view.paths()
    sites = [site for path in paths for site in sites_in(view, component, path)]
    unused = set(component.own_patterns) - {site.own_pattern for site in sites}
    # A file that was skipped may hold the match, and is listed with its own reason.
    if unused and not view.is_past and not view.skipped:
        key = f"version-drift.patterns.{component.name}"
        raise Refusal(f"'{key}': the pattern '{min(unused)}' matches nothing in {view.description}")
    pins = [s for s in sites if s.role == "pin" and not view.suppressions_at(s.place, "drift")]
    return Survey(component, sites, pins, _reference(component, pins))


def survey_all(view: View) -> tuple[list[Survey], list[Skipped]]:
    surveys = [survey(view, component) for component in load_components(view.options)]
    return surveys, sorted({each._replace(check=view.check) for each in view.skipped})


def _reference(component: Component, pins: list[Site]) -> Release | None:
    """The newest pin, or the version in the settings, with what agreeing pins add to it."""
    releases = sorted(
        {pin.release for pin in pins if pin.release.version}, key=lambda r: (r.order, r)
    )
    reference = component.reference or (releases[-1] if releases else None)
    for release in reversed(releases):
        if reference and release.agrees_with(reference):
            version = max(reference.version, release.version, key=lambda v: len(Release(v).numbers))
            reference = Release(
                version, reference.build or release.build, reference.train or release.train
            )
    return reference
