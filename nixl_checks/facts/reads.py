"""A record of what a check read, which tells whether a change can alter its verdict."""

from collections.abc import Callable, Collection

from nixl_checks.repo.snapshot import Snapshot


class Reads:
    def __init__(self) -> None:
        self.paths: set[str] = set()  # opened, or looked for in vain
        self.listings: set[Callable[[str], object]] = set()
        self.searches: set[tuple[str, ...]] = set()

    def update(self, other: "Reads") -> None:
        self.paths |= other.paths
        self.listings |= other.listings
        self.searches |= other.searches

    def is_touched_by(self, changed: Collection[str], snapshot: Snapshot) -> bool:
        """Whether reading `snapshot`, in which `changed` differ, could give another answer."""
        return (
            not self.paths.isdisjoint(changed)
            or any(wanted(path) for wanted in self.listings for path in changed)
            or any(set(snapshot.search(words)).intersection(changed) for words in self.searches)
        )
