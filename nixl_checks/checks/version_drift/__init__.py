"""Versions of one component that disagree across the repository."""

from collections.abc import Iterator, Sequence

from nixl_checks.checks.version_drift.components import is_project_file, load_components
from nixl_checks.facts.versions.component import Component
from nixl_checks.facts.versions.sites import read_all_sites
from nixl_checks.facts.view import View
from nixl_checks.model.finding import Outcome


def reads(path: str) -> bool:
    return True


def check_repository(view: View) -> Iterator[Outcome]:
    components = load_components(view.options)
    concerned = _concerned(view, components)
    # The survey also refuses a user's pattern that matches nothing.
    wanted = [each for each in components if each.name in concerned or each.own_patterns]
    if not wanted:
        return
    from nixl_checks.checks.version_drift.findings import outcomes
    from nixl_checks.checks.version_drift.survey import surveys

    for found in surveys(view, wanted):
        if found.component.name in concerned:
            yield from outcomes(view, found)


def _concerned(view: View, components: Sequence[Component]) -> set[str]:
    """The names of the components whose verdict the change may alter."""
    if view.changed is None or view.settings_changed:
        return {each.name for each in components}
    concerned = set()
    if any(is_project_file(path) and not view.is_excluded(path) for path in view.changed):
        concerned = {each.name for each in components if each.is_project}
    spelled = tuple(each for each in components if each.words != ())
    for path in view.targets():
        view.facts(read_all_sites, path, spelled)  # lists a file that cannot be read
    deciding = {"pin", "floor", "image"} if view.options.get("image-tags") else {"pin", "floor"}
    # A pin that went may have been the newest, so the base counts too.
    for by_name in view.changed_facts(read_all_sites, spelled):
        for name, sites in by_name.items():
            if any(site.role in deciding for site in sites):
                concerned.add(name)
    return concerned
