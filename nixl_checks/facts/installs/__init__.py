"""What is installed together, and in which environments."""

from typing import TYPE_CHECKING

from nixl_checks.facts.view import View
from nixl_checks.formats.kinds import install_role

if TYPE_CHECKING:
    from nixl_checks.facts.installs.sets import InstallSet


def affected_install_sets(view: View) -> "list[InstallSet]":
    """The install sets that the files in question take part in."""
    if view.changed is not None and not any(map(install_role, view.changed)):
        return []
    from nixl_checks.facts.installs.sets import install_sets

    start = len(view.skipped)
    sets = install_sets(view.paths(install_role), view.has_file, view.facts)
    if view.changed is not None:
        sets = [each for each in sets if each.files & view.changed]
        concerned = view.changed.union(*(each.files for each in sets))
        view.skipped[start:] = [each for each in view.skipped[start:] if each.path in concerned]
    return sets
