"""Shows what a merge's resolution lost, when the file is sound in the merge's parents."""

from collections.abc import Callable
from difflib import SequenceMatcher

from nixl_checks.checks.merge_damage.damage import Damage
from nixl_checks.facts.view import View
from nixl_checks.formats.text import Source
from nixl_checks.model.errors import Refusal, Unjudgeable
from nixl_checks.model.finding import Place, Related

_NEAR_LINES = 15
_MOST_SHOWN = 6
_MOST_COMPARED_LINES = 20_000


def lost_in_merge(
    source: Source,
    damage: Damage,
    view: View,
    find_damage: Callable[[Source], Damage | None],
) -> list[Related] | None:
    """The parents' lines near the damage that are gone; None if no merge is to blame."""
    try:
        if not (merge := view.merge()):
            return None
        parents = {
            each.commit or "": found
            for each in merge.parents
            if (found := each.source(source.path))
        }
        if len(parents) < len(merge.parents) or any(map(find_damage, parents.values())):
            return None
        # A merge that is already committed is only to blame for what that commit holds.
        merged = merge.result.source(source.path)
        if not merged or merged.text != source.text:
            return None
    except (Refusal, Unjudgeable):
        return None
    anchors = [damage.line, *(line for line, _ in damage.notes)]
    lost: dict[tuple[int, str], str] = {}
    for commit, parent in parents.items():
        for line, text in _lost_lines(parent, source):
            if min(abs(line - anchor) for anchor in anchors) <= _NEAR_LINES:
                lost.setdefault((line, text), commit)
    nearest = sorted(lost, key=lambda item: min(abs(item[0] - anchor) for anchor in anchors))
    shown = set(nearest[:_MOST_SHOWN])
    return [
        Related(Place(source.path, line), f"lost from parent {commit[:9]}: {text[:120]}")
        for (line, text), commit in lost.items()
        if (line, text) in shown
    ]


def _lost_lines(parent: Source, merged: Source) -> list[tuple[int, str]]:
    if max(len(parent.lines), len(merged.lines)) > _MOST_COMPARED_LINES:
        return []
    lost = []
    for action, start, end, at, until in SequenceMatcher(
        None, parent.lines, merged.lines
    ).get_opcodes():
        if action in ("delete", "replace"):
            kept = {line.strip() for line in merged.lines[at:until]}
            texts = (line.strip() for line in parent.lines[start:end])
            lost += [(min(at + 1, len(merged.lines)), t) for t in texts if t and t not in kept]
    return lost
