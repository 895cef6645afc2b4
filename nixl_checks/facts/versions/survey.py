"""A component's sites in one repository, and the version that they should agree on."""

from typing import NamedTuple

from nixl_checks.facts.versions.component import Component
from nixl_checks.facts.versions.release import Release
from nixl_checks.facts.versions.sites import Site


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
