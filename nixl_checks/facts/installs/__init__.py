"""What is installed together, and in which environments."""

import re
from typing import TYPE_CHECKING

from nixl_checks.facts.view import View
from nixl_checks.formats.kinds import install_role
from nixl_checks.formats.text import Source

if TYPE_CHECKING:
    from nixl_checks.facts.installs.sets import InstallSet

# A file of any name may be included. Its first line of content is an option or a requirement.
_STARTS_AS_REQUIREMENTS = r"""(?x)
    (?: [ \t]* (?:\#.*)? \n )* [ \t]*
    (?: -[-rce] | \.\.?(?:/|\[|\s) | [A-Za-z0-9][\w.-]* [ \t]* (?: [\[<>;@\#\n] | [=~!]= | \Z ) )
"""


def affected_install_sets(view: View) -> "list[InstallSet]":
    """Every install set or, in a narrowed run, those that the change affects."""
    changed = view.changed
    if changed is None:
        return _install_sets(view)
    if not any(map(install_role, changed)) and not any(view.changed_facts(_may_be_included)):
        return []
    start = len(view.skipped)
    sets = _install_sets(view)
    affected = [each for each in sets if each.files & changed]
    if view.base and len(affected) < len(sets):
        # A file that lost its includer is now installed on its own.
        before = {each.files for each in _install_sets(view.base)}
        affected = [each for each in sets if each.files & changed or each.files not in before]
    concerned = changed.union(*(each.files for each in affected))
    view.skipped[start:] = [each for each in view.skipped[start:] if each.path in concerned]
    return affected


def _install_sets(view: View) -> "list[InstallSet]":
    from nixl_checks.facts.installs.sets import install_sets

    return install_sets(view.paths(install_role), view.has_file, view.facts)


def _may_be_included(source: Source) -> bool:
    return bool(re.match(_STARTS_AS_REQUIREMENTS, source.text))
