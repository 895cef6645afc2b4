"""Pins that cap a metapackage, while its backends can still rise."""

from collections.abc import Iterator

from nixl_checks.facts.view import Context
from nixl_checks.formats.kinds import install_role
from nixl_checks.model.finding import Outcome


def reads(path: str) -> bool:
    return bool(install_role(path))


def check_repository(context: Context) -> Iterator[Outcome]:
    if sets := context.install_sets():
        from nixl_checks.checks.metapackage_pins.families import load_families
        from nixl_checks.checks.metapackage_pins.findings import judge

        yield from judge(sets, load_families(context.options.get("families", {})))
