"""Rewrites every pin of a component, each in its own spelling."""

import re
from collections import defaultdict

from nixl_checks.checks.version_drift.components import load_components
from nixl_checks.checks.version_drift.survey import survey
from nixl_checks.commands.opening import whole_view
from nixl_checks.facts.files import Files
from nixl_checks.facts.versions.release import Release
from nixl_checks.facts.versions.sites import Site
from nixl_checks.facts.versions.survey import Survey
from nixl_checks.facts.view import View
from nixl_checks.model.errors import Refusal
from nixl_checks.model.finding import Edit, Rewrite
from nixl_checks.report.versions import Bump
from nixl_checks.settings.loading import Settings

_PART_NAMES = {
    "version": "a full version",
    "build": "a build number",
    "train": "a train",
    "other": "a build number of its own kind (edit it by hand, or suppress it)",
}


def plan_bump(files: Files, settings: Settings, name: str, target: Release) -> Bump:
    view = whole_view("version-drift", files, settings)
    found = survey(view, next(c for c in load_components(view.options, name) if c.name == name))
    pins = [pin for pin in found.pins if not pin.commit]
    if not pins:
        raise Refusal(f"there is no pin of {found.component.name} to bump")
    edits: dict[str, set[Edit]] = defaultdict(set)
    lacking: dict[str, None] = {}
    for pin in pins:
        for part, (start, end) in pin.spans:
            if (text := _new_text(pin, part, target)) is None:
                lacking[f"{pin.place} needs {_PART_NAMES[part]}"] = None
            elif text:
                edits[pin.place.path].add(Edit(start, end, text))
    if lacking:
        raise Refusal(
            f"nothing was changed, because {target} does not say enough: {'; '.join(lacking)}. "
            "A full release is written like 3.5.0-082000-26.07"
        )
    if found.component.reference:
        edits[settings.path or ""].add(_settings_edit(view, settings.path or "", found, target))
    rewrites = {}
    for path, group in edits.items():
        # In a large repository the text that gave the spans is let go, and read again here.
        source = files.source(path)
        if not source or source.checksum != files.first_checksum(path):
            raise Refusal(f"nothing was changed: {path} was edited meanwhile; run again")
        if (after := source.edited(group)) != source.data:
            rewrites[path] = Rewrite(source.data, after)
    done = set(pins)
    others = (site for site in found.sites if site not in done)
    left = [s for s in others if s.commit or "floor" in s.role or not s.release.agrees_with(target)]
    return Bump(rewrites, left, view.skipped)


def _new_text(pin: Site, part: str, target: Release) -> str | None:
    """The new text of one part; "" to leave it; None if the target does not tell."""
    if part == "version":
        old = pin.release.version
        count = len(pin.release.numbers)
        if count > len(target.numbers):
            return "" if pin.release.same_version(target) else None
        if count > 2 or not re.fullmatch(r"v?\d+(?:\.\d+)?(?:\.x)?", old):
            return "v" * old.startswith("v") + target.version
        numbers = re.findall(r"\d+", target.version)[:count]
        return "v" * old.startswith("v") + ".".join(numbers) + ".x" * old.endswith(".x")
    given: str = getattr(target, part, "")
    is_current = pin.release.version and pin.release.agrees_with(target)
    return given or ("" if is_current else None)


def _settings_edit(view: View, path: str, found: Survey, target: Release) -> Edit:
    name = found.component.name
    source = None if path.startswith("..") else view.source(path)
    written = re.escape(view.options["versions"][name])
    match = source and re.search(
        rf"""\b{re.escape(name)}["']?\s*=\s*["']({written})["']""", source.text
    )
    if not match:
        raise Refusal(
            f"nothing was changed: remove 'version-drift.versions.{name}' from {path} first"
        )
    return Edit(*match.span(1), str(target))
