"""Gathers a component's sites from the whole repository, and settles its reference version."""

from typing import NamedTuple

from nixl_checks.checks import CHECKS
from nixl_checks.checks.version_drift.components import Component, load_components
from nixl_checks.facts.files import Files
from nixl_checks.facts.versions.release import Release
from nixl_checks.facts.versions.sites import Site, read_sites
from nixl_checks.facts.view import Context, Scope
from nixl_checks.model.errors import Refusal
from nixl_checks.model.finding import Skipped
from nixl_checks.settings.loading import SETTINGS_FILE, Settings


class Survey(NamedTuple):
    component: Component
    sites: list[Site]
    pins: list[Site]  # those that are not suppressed
    reference: Release | None

    def lags(self, site: Site) -> bool:
        if not self.reference or not site.release.version:
            return False
        if site.role == "floor":
            return site.release.is_above(self.reference)
        # A variable's wrong version is reported where it is set, not where it is used.
        blamed = site.writes("version") or site.release.same_version(self.reference)
        return site.role == "pin" and blamed and not site.release.agrees_with(self.reference)


def sites_in(context: Context, component: Component, path: str) -> list[Site]:
    if context.is_excluded(path) or path.rpartition("/")[2] == SETTINGS_FILE:
        return []
    sites = context.facts(read_sites, path, component) or []
    if context.options.get("image-tags"):
        return [site._replace(role="pin") if site.role == "image" else site for site in sites]
    return sites


def survey(context: Context, component: Component) -> Survey:
    snapshot = context.snapshot
    paths = set(snapshot.search(component.words) if component.words else snapshot.paths())
    if context.scope.narrowed:  # a named file need not be tracked yet
        paths.update(path for path in context.scope.paths if not snapshot.has_file(path))
    sites = [site for path in sorted(paths) for site in sites_in(context, component, path)]
    unused = set(component.own_patterns) - {site.own_pattern for site in sites}
    # A file that was skipped may hold the match, and is listed with its own reason.
    if unused and not context.scope.replaying and not context.skipped:
        key = f"version-drift.patterns.{component.name}"
        raise Refusal(
            f"'{key}': the pattern '{min(unused)}' matches nothing in {snapshot.description}"
        )
    pins = [s for s in sites if s.role == "pin" and not context.suppressions_at(s.place, "drift")]
    return Survey(component, sites, pins, _reference(component, pins))


def survey_all(files: Files, settings: Settings) -> tuple[list[Survey], list[Skipped]]:
    context = whole_repository(files, settings)
    surveys = [survey(context, component) for component in load_components(context.options)]
    return surveys, sorted({each._replace(check=context.check.id) for each in context.skipped})


def whole_repository(files: Files, settings: Settings) -> Context:
    """The context for a command that uses this check's sites outside a run."""
    return Context(CHECKS["version-drift"], files, settings, Scope(()))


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
