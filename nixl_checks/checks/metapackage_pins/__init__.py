"""Pins that cap a metapackage, while its backends can still rise."""

from collections.abc import Iterator

from nixl_checks.facts.installs import affected_install_sets
from nixl_checks.facts.view import View
from nixl_checks.formats.kinds import install_role
from nixl_checks.model.finding import Outcome


def reads(path: str) -> bool:
    return bool(install_role(path))


def check_repository(view: View) -> Iterator[Outcome]:
    if sets := affected_install_sets(view):
        from nixl_checks.checks.metapackage_pins.families import load_families
        from nixl_checks.checks.metapackage_pins.findings import judge

        yield from judge(sets, load_families(view.options.get("families", {})))
