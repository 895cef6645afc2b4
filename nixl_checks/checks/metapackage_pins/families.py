"""What each metapackage release requires of its backends."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import Specifier
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from nixl_checks.data import read_data
from nixl_checks.formats.specifiers import admits, bound_of, successors
from nixl_checks.model.errors import Refusal

_ALWAYS = "-"
Needs = dict[str, list[Specifier]]  # by backend
Extras = dict[str, str]  # extras, joined by spaces: their requirements, joined by spaces


class Family(NamedTuple):
    """A row of the bundled table, or a family from the settings, which has no list of releases."""

    name: str
    by_series: bool
    backends: frozenset[str]
    releases: Mapping[str, Extras] | None
    yanked: tuple[str, ...] = ()
    backend_releases: Mapping[str, str] = {}
    second_level: Mapping[str, Mapping[str, str]] = {}
    declared: Extras = {}  # noqa: RUF012
    fixed_in: Version | None = None

    def versions(self, caps: list[Specifier]) -> list[Version]:
        """The releases that a resolver may choose, oldest first."""
        if self.releases is None:
            return sorted(filter(None, map(_just_below, caps)))
        named = {
            bound_of(cap)
            for cap in caps
            if cap.operator.startswith("==") and "*" not in cap.version
        }
        return sorted(
            v for v in _versions(" ".join(self.releases)) if v in named or str(v) not in self.yanked
        )

    def needs(self, release: Version, extras: Iterable[str] | None) -> Needs:
        """What installing `release` with `extras`, or with all of them, asks of each backend."""
        needs: Needs = {}
        chosen = None if extras is None else {_ALWAYS, *map(canonicalize_name, extras)}
        row = self._row(release)
        if chosen and "all" in chosen and row.get("all") == "*":
            chosen = None
        for names, texts in row.items():
            if texts != "*" and (chosen is None or chosen.intersection(names.split())):
                for text in texts.split():
                    requirement = Requirement(text.replace("$", str(release)))
                    needs.setdefault(requirement.name, []).extend(requirement.specifier)
        return needs

    def needs_of_backend(self, backend: str, specifiers: list[Specifier]) -> Needs:
        """What the newest admitted release of a backend asks of other backends."""
        rows = self.second_level.get(backend, {})
        admitted = [v for v in self.known(backend) if admits(specifiers, v)] if rows else []
        newest = str(max(admitted, default=""))
        texts = next((texts for versions, texts in rows.items() if newest in versions.split()), "")
        found = (Requirement(text.replace("$", newest)) for text in texts.split())
        return {requirement.name: list(requirement.specifier) for requirement in found}

    def known(self, backend: str) -> list[Version]:
        return _versions(self.backend_releases.get(backend, ""))

    def _row(self, release: Version) -> Extras:
        if self.releases is not None:
            return next(row for key, row in self.releases.items() if release in _versions(key))
        held = self.fixed_in and release >= self.fixed_in
        return {k: re.sub(r"(\S+)", r"\1==$", v) if held else v for k, v in self.declared.items()}


def load_families(declared: Mapping[str, Mapping[str, Any]]) -> dict[str, Family]:
    own = (_declared(name, table) for name, table in declared.items())
    return _bundled() | {family.name: family for family in own}


def possible_versions(
    family: Family, backend: str, specifiers: list[Specifier], floor: Version
) -> list[Version]:
    """The backend's releases, those that `specifiers` name, and those that may come next."""
    known = family.known(backend)
    bounds = [bound for specifier in specifiers if (bound := bound_of(specifier))]
    exact = [Version(b.public) for s in specifiers if s.operator == "==" and (b := bound_of(s))]
    newest = max([*known[-1:], floor])
    future = [
        after
        for version in (newest, *bounds)
        if version >= newest
        for after in (version, *successors(version))
    ]
    return [version for version in (*known, *exact, *future) if admits(specifiers, version)]


@cache
def _bundled() -> dict[str, Family]:
    families = {}
    for name, row in json.loads(read_data("metapackages.json")).items():
        texts = " ".join(text for extras in row["releases"].values() for text in extras.values())
        backends = {*re.findall(r"(?<!\S)[\w-]+", texts), *row["companions"].split()}
        families[name] = Family(
            name,
            row["match"] == "minor",
            frozenset(backends),
            row["releases"],
            tuple(row["yanked"].split()),
            row["backend-releases"],
            row["second-level"],
        )
    return families


def _declared(name: str, table: Mapping[str, Any]) -> Family:
    key = f"metapackage-pins.families.{name}"
    lists = {_ALWAYS: table.get("backends", [])} | {
        canonicalize_name(extra): names for extra, names in table.get("extras", {}).items()
    }
    named = [*table.get("companions", []), *(each for names in lists.values() for each in names)]
    if not named:
        raise Refusal(f"'{key}' needs 'backends', 'extras' or 'companions'")
    if wrong := [
        each for each in named if not re.fullmatch(r"[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?", each)
    ]:
        raise Refusal(f"'{key}': '{wrong[0]}' is not a package name")
    try:
        fixed_in = Version(table["fixed-in"]) if "fixed-in" in table else None
    except InvalidVersion as error:
        raise Refusal(f"'{key}.fixed-in': {error}") from error
    return Family(
        canonicalize_name(name),
        table.get("match") == "minor",
        frozenset(map(canonicalize_name, named)),
        None,
        declared={extra: " ".join(map(canonicalize_name, names)) for extra, names in lists.items()},
        fixed_in=fixed_in,
    )


def _just_below(cap: Specifier) -> Version | None:
    """The highest version that a cap could admit."""
    if not (bound := bound_of(cap)):
        return None
    parts = list(bound.release)
    if cap.operator == "<":
        while parts and not parts[-1]:
            parts.pop()
        parts[-1:] = [last - 1 for last in parts[-1:]]
    elif cap.operator == "~=":
        parts.pop()
    elif not cap.version.endswith(".*"):
        return bound
    return Version(".".join(map(str, [*parts, 9999, 9999])))


@cache
def _versions(text: str) -> list[Version]:
    return list(map(Version, text.split()))
