"""Tells what version specifiers admit, and where their bounds lie."""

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
