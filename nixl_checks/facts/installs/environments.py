"""Splits an install set by the platforms and Pythons that its markers tell apart."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from packaging.markers import Marker
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from nixl_checks.facts.installs.sets import Install, InstallSet

_KEYS = "sys_platform", "platform_system", "os_name", "platform_machine"
# Only the common ones: a line for s390x in a shared file says nothing of a GPU image's install.
_PLATFORMS = (
    ("linux", "Linux", "posix", "x86_64"),
    ("linux", "Linux", "posix", "aarch64"),
    ("darwin", "Darwin", "posix", "arm64"),
    ("darwin", "Darwin", "posix", "x86_64"),
    ("win32", "Windows", "nt", "AMD64"),
)
_PYTHONS = [f"3.{minor}.0" for minor in range(8, 16)]
# Fixed, so that the verdict does not depend on the machine that checks.
_CONSTANT = {
    "implementation_name": "cpython",
    "platform_python_implementation": "CPython",
    "platform_release": "6.0",
    "platform_version": "",
    "extra": "",
}


def by_environment(install_set: InstallSet) -> Iterator[list[Install]]:
    """The installs as each distinct environment sees them."""
    installs = install_set.installs
    markers = {
        str(marker): marker
        for install in installs
        for wanted in install.wanted
        if (marker := wanted.requirement.marker)
    }
    seen = set()
    for environment in _environments(" ".join(markers), install_set.python) if markers else [{}]:
        true = frozenset(text for text, marker in markers.items() if _holds(marker, environment))
        if true not in seen:
            seen.add(true)
            yield [_within(install, true) for install in installs]


def only(install_set: InstallSet, names: set[str]) -> InstallSet:
    """The set with just the requirements on `names`, which leaves fewer markers to evaluate."""
    installs = (
        install._replace(wanted=tuple(each for each in install.wanted if each.name in names))
        for install in install_set.installs
    )
    return install_set._replace(installs=tuple(installs))


def _within(install: Install, true: frozenset[str]) -> Install:
    wanted = (
        w for w in install.wanted if not w.requirement.marker or str(w.requirement.marker) in true
    )
    return install._replace(wanted=tuple(wanted))


def _environments(markers: str, requires_python: str) -> Iterator[dict[str, str]]:
    named = [f"{version}.0" for version in re.findall(r'"(3\.\d{1,2})(?:\.\d+)?"', markers)]
    pythons = [*_PYTHONS, *named]
    pythons += [version.removesuffix("0") + "99" for version in pythons]
    with suppress(InvalidSpecifier):
        pythons = [
            version for version in pythons if version in SpecifierSet(requires_python)
        ] or pythons
    for platform, python in product(_PLATFORMS, pythons):
        yield {
            **_CONSTANT,
            **dict(zip(_KEYS, platform, strict=True)),
            "python_version": python.rpartition(".")[0],
            "python_full_version": python,
            "implementation_version": python,
        }


def _holds(marker: Marker, environment: dict[str, str]) -> bool:
    try:
        return marker.evaluate(environment)
    except (ValueError, KeyError):  # a comparison that means nothing
        return False
