"""The components to check: built in, or given as patterns in the settings."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import tomli

from nixl_checks.data import read_data
from nixl_checks.facts.versions.component import Component, Spelling, with_parts
from nixl_checks.facts.versions.release import parse_release
from nixl_checks.model.errors import Refusal, unknown

# A variable about another version of the component than the one that is installed.
_NOT_A_PIN = r"(?:min|minimum|max|maximum|required|old|prev|previous|legacy|supported|tested)"


def load_components(options: Mapping[str, Any], also: str = "") -> list[Component]:
    """The enabled components, and the one named by `also`."""
    own = options.get("patterns", {})
    known = {*built_in_names(), *own}
    names = dict.fromkeys([*options.get("components", ["doca"]), *own, *filter(None, [also])])
    versions = options.get("versions", {})
    for name in *names, *versions:
        if name not in known:
            raise unknown("component", name, known)
    return [_component(name, tuple(own.get(name, ())), versions.get(name)) for name in names]


def built_in_names() -> list[str]:
    return [name for name in _built_in() if name != "shared"]


@cache
def _built_in() -> dict[str, Any]:
    return tomli.loads(read_data("components.toml"))


@cache
def _component(name: str, own_patterns: tuple[str, ...], version: str | None) -> Component:
    table = _built_in().get(name, {}) if name != "shared" else {}
    if not table and not own_patterns:
        raise Refusal(f"'version-drift.patterns.{name}' is empty")
    # `D_DOCA_VERSION`, or CMake's `-DDOCA_VERSION`
    prefix = rf"(?:(?!{_NOT_A_PIN}_)[a-z\d]{{1,20}}_){{0,4}}(?:(?<=-)D)?"
    variable = rf"(?<![\w.])(?i:{prefix}{table.get('variable')})\b"

    def filled(text: str) -> str:
        return with_parts(
            text.replace("<NAME>", variable).replace("<PACKAGE>", f"(?:{table['packages']})")
        )

    spellings = tuple(
        Spelling(
            row["role"],
            filled(row["pattern"]),
            filled(row.get("under", "")),
            "multiline" in row,
            row.get("needs", ""),
        )
        for row in ([*_built_in()["shared"], *table["spellings"]] if table else ())
    )
    literals = list(map(_required_text, own_patterns))
    words = (*table.get("words", ()), *literals) if all(literals) else ()
    try:
        reference = parse_release(version) if version is not None else None
    except Refusal as error:
        raise Refusal(f"'version-drift.versions.{name}': {error}") from error
    return Component(
        name, words, spellings, own_patterns, table.get("highest-major", 999), reference
    )


def _required_text(pattern: str) -> str:
    """A run of letters that every match holds, or "" if none is sure to be there."""
    plain = re.sub(
        r"\\(?:x..|u.{4}|U.{8}|N\{.*?\}|\d+|.)|\[\^?\]?(?:\\.|[^]\\])*\]|\{[\d,]*\}",
        _blank,
        pattern,
    )
    while (shorter := re.sub(r"\([^()]*\)", "~", plain)) != plain:
        plain = shorter
    if "|" in plain or re.compile(pattern).flags & re.VERBOSE:
        return ""
    runs = re.findall(r"(?:[A-Za-z0-9_-](?![?*])){3,}", plain)
    return str(max(runs, key=len, default="")).lower()


def _blank(match: re.Match[str]) -> str:
    return "?" if match[0].startswith("{") else "~"
