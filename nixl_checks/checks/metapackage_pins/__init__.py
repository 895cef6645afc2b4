"""Pins that cap a package while its backends can still rise, and locks in which they have."""

from collections.abc import Iterator
from functools import partial

from nixl_checks.checks.metapackage_pins.rows import interest_in
from nixl_checks.checks.metapackage_pins.unread import may_be_unread, unread_caps
from nixl_checks.facts.installs import affected_install_sets, settings_concern
from nixl_checks.facts.installs.readers import role_of
from nixl_checks.facts.view import View
from nixl_checks.formats.kinds import name_of
from nixl_checks.formats.text import Source
from nixl_checks.model.finding import Outcome


def reads(path: str) -> bool:
    return bool(role_of(path)) or _is_lock(path) or may_be_unread(path)


def check_file(source: Source, view: View) -> Iterator[Outcome]:
    # What a base or a replayed commit skipped is never shown.
    if "unpinned-backend" in view.rules and not view.is_past and may_be_unread(source.path):
        yield from unread_caps(source, view)


def check_repository(view: View) -> Iterator[Outcome]:
    declared = view.options.get("families", {})
    if declared:
        from nixl_checks.checks.metapackage_pins.families import load_families

        load_families(declared)  # so that bad settings are refused, whatever the change
    if "unpinned-backend" in view.rules and (
        sets := affected_install_sets(view, partial(interest_in, declared))
    ):
        from nixl_checks.checks.metapackage_pins.findings import judge

        yield from judge(sets, declared)
    if "mismatched-backend" in view.rules:
        for path in _locks_in_question(view):
            from nixl_checks.checks.metapackage_pins.locks import judge_lock

            yield from judge_lock(view, path, declared)


def _locks_in_question(view: View) -> list[str]:
    if view.changed is None or settings_concern(view):
        return view.paths(_is_lock)
    return sorted(filter(_is_lock, view.changed))


def _is_lock(path: str) -> bool:
    return name_of(path) in ("uv.lock", "poetry.lock")
