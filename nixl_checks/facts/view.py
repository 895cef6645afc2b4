"""What a check is given."""

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from nixl_checks.checks import Check
from nixl_checks.facts.files import Files
from nixl_checks.formats.patterns import matcher
from nixl_checks.formats.suppressions import Suppression, read_suppressions
from nixl_checks.model.finding import Place, Skipped
from nixl_checks.repo.snapshot import Snapshot
from nixl_checks.settings.loading import Settings

if TYPE_CHECKING:
    from nixl_checks.facts.installs.sets import InstallSet

T = TypeVar("T")


class Scope(NamedTuple):
    """What a run is asked about."""

    paths: Sequence[str]
    # The paths were named or changed, rather than being every tracked file.
    narrowed: bool = False
    # The commits under review: the base, which is left out, and the tip.
    commits: tuple[str, str] | None = None
    replaying: bool = False

    @staticmethod
    def everything(snapshot: Snapshot) -> "Scope":
        return Scope(list(filter(snapshot.is_present, snapshot.paths())))


class Context:
    def __init__(self, check: Check, files: Files, settings: Settings, scope: Scope) -> None:
        self.check = check
        self.files = files
        self.snapshot = files.snapshot
        self.settings = settings
        self.scope = scope
        self.options = settings.options(check.id)
        self.is_excluded = matcher(settings.exclusions(check.id))
        self.skipped: list[Skipped] = []

    def reads(self, path: str) -> bool:
        return bool(self.check.module.reads(path)) and not self.is_excluded(path)

    def targets(self) -> list[str]:
        """The files that the check is asked about."""
        return list(filter(self.reads, self.scope.paths))

    def facts(self, reader: Callable[..., T], path: str, *args: Hashable) -> T | None:
        """`reader(source, *args)`, kept by content. A file that defeats it is listed as skipped."""
        facts = self.files.facts(reader, path, *args)
        if isinstance(facts, Skipped):
            self.skipped.append(facts)
            return None
        return facts

    def install_sets(self) -> "list[InstallSet]":
        """The install sets that the files in question take part in."""
        if not (targets := set(filter(self.check.module.reads, self.scope.paths))):
            return []
        from nixl_checks.facts.installs.sets import install_sets

        known = {*self.snapshot.paths(), *targets}
        start = len(self.skipped)
        sets = install_sets(sorted(filter(self.reads, known)), known.__contains__, self.facts)
        if self.scope.narrowed:
            sets = [each for each in sets if each.files & targets]
            concerned = targets.union(*(each.files for each in sets))
            self.skipped[start:] = [each for each in self.skipped[start:] if each.path in concerned]
        return sets

    def suppressions_at(self, place: Place, rule: str) -> list[Suppression]:
        found = self.files.facts(read_suppressions, place.path)
        if found is None or isinstance(found, Skipped):
            return []
        return [each for each in found if each.silences(place.line, self.check.id, rule)]
