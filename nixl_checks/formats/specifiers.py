"""Tells what version specifiers admit, by trying the versions around their bounds."""

from collections.abc import Iterable

from packaging.specifiers import Specifier
from packaging.version import InvalidVersion, Version

CAPS = ("<", "<=", "==", "===", "~=")


def admits(specifiers: Iterable[Specifier], version: Version) -> bool:
    return all(specifier.contains(version, prereleases=True) for specifier in specifiers)


def bound_of(specifier: Specifier) -> Version | None:
    try:
        return Version(specifier.version.removesuffix(".*"))
    except InvalidVersion:
        return None


def successors(version: Version) -> list[Version]:
    """The next major, minor and patch releases, and so on."""
    parts = (*version.release, 0, 0)[: max(3, len(version.release))]
    bumped = ((*parts[:index], parts[index] + 1) for index in range(len(parts)))
    return [Version(f"{version.epoch}!" + ".".join(map(str, each))) for each in bumped]


def is_satisfiable(specifiers: list[Specifier]) -> bool:
    candidates = {Version("0.dev0"), Version("0")}
    for specifier in specifiers:
        if (bound := bound_of(specifier)) is None:
            return True  # `===` with a version that has no order
        base = bound.base_version
        near = [
            f"{base}.0.0.0.0.1",
            f"{base}.dev0",
            f"{base}.post{(bound.post or 0) + 1}",
            bound.public,
        ]
        near += [f"{base}{bound.pre[0]}{bound.pre[1] + 1}"] if bound.pre else []
        near += (
            [f"{bound.public.partition('.dev')[0]}.dev{bound.dev + 1}"]
            if bound.dev is not None
            else []
        )
        candidates.update([bound, Version(base), *successors(bound), *map(Version, near)])
    return any(admits(specifiers, version) for version in candidates)
