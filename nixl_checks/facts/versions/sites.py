"""Finds the places in a file where a component's version is written."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from nixl_checks.facts.versions.component import Component, Spelling, with_parts
from nixl_checks.facts.versions.release import Release
from nixl_checks.facts.versions.surroundings import Surroundings
from nixl_checks.formats.text import Source, indent_of
from nixl_checks.model.errors import Unjudgeable
from nixl_checks.model.finding import Place

# What any spelling holds: a dotted number, a commit, or the variable of a download's name.
_NUMBER = re.compile(r"\.\d(?<=\d\.\d)|[=:][ \"'-]*[0-9a-f]{40}|\$(?<=[v_/-]\$)")
_REACH = 600  # how far from the component's name a spelling may start or end
_MOST_BLOCK_LINES = 500
_MOST_SITES = 2000
Span = tuple[int, int]


class Site(NamedTuple):
    place: Place
    role: str  # pin, floor, "prose floor", image or mention
    release: Release
    # Where each part is written: version, build, train, and `other`, which cannot be derived.
    spans: tuple[tuple[str, Span], ...]
    commit: str = ""
    own_pattern: str = ""

    def writes(self, part: str) -> bool:
        return any(name == part for name, _ in self.spans)


def read_sites(source: Source, component: Component) -> list[Site]:
    every_match = chain(_own_matches(source, component), _built_in_matches(source, component))
    matches = list(islice(every_match, _MOST_SITES + 1))
    if len(matches) > _MOST_SITES:
        raise Unjudgeable(f"it names a version of {component.name} over {_MOST_SITES:,} times")
    if not matches:
        return []
    surroundings = Surroundings(source)
    sites: dict[int, Site] = {}
    for role, match, own_pattern in matches:
        found = [_site(source, role, match)._replace(own_pattern=own_pattern)]
        if variable := match.groupdict().get("variable"):
            found = _through_variable(source, found[0], variable, surroundings)
        for site in found:
            offset = source.offset(site.place.line, site.place.column)
            if (
                max(site.release.numbers[:1], default=0) > component.highest_major
                and not own_pattern
            ):
                continue
            if site.role in ("pin", "image", "floor") and surroundings.is_mere_mention(offset):
                site = site._replace(role="prose floor" if site.role == "floor" else "mention")
            if site.release.version or site.role == "pin":
                sites.setdefault(offset, site)
    return sorted(sites.values())


def _site(source: Source, role: str, match: re.Match[str]) -> Site:
    groups = {name: text for name, text in match.groupdict().items() if text}
    if "version" in groups:
        # A user's `[0-9.]+` also takes the dot of `.tar.gz`.
        groups["version"] = groups["version"].rstrip(".")
    spans = tuple(
        (part, (match.start(part), match.start(part) + len(groups[part])))
        for part in ("version", "build", "train", "other")
        if part in groups
    )
    release = Release(*(groups.get(part, "") for part in Release._fields))
    offset = spans[0][1][0] if spans else match.start(match.lastgroup or 0)
    return Site(source.place(offset), role, release, spans, groups.get("commit", ""))


def _through_variable(
    source: Source, use: Site, name: str, surroundings: Surroundings
) -> list[Site]:
    """A version in a variable of any name: its assignment is a pin, and so is a literal build."""
    assignment = with_parts(
        rf"""(?<![\w.]){name}(?:\s*[:?]?=|:-?|\ )\s*["']?(?:\$\{{\w+:?[-=])?v?<V>"""
    )
    found = [
        _site(source, "pin", match)
        for match in re.finditer(assignment, source.text)
        if not surroundings.is_mere_mention(match.start("version"))
    ]
    if surroundings.is_mere_mention(source.offset(use.place.line, use.place.column)):
        return []
    earlier = [site for site in found if site.place <= use.place]
    # The same name may be given another tool's version further on.
    found = earlier[-1:] or found[:1]
    if use.spans:
        version = found[0].release.version if found else ""
        found.append(use._replace(release=use.release._replace(version=version)))
    return found


def _own_matches(source: Source, component: Component) -> Iterator[tuple[str, re.Match[str], str]]:
    for pattern in component.own_patterns:
        for match in re.finditer(pattern, source.text, re.MULTILINE):
            if re.search(r"\d", match["version"] or ""):
                yield "pin", match, pattern


def _built_in_matches(
    source: Source, component: Component
) -> Iterator[tuple[str, re.Match[str], str]]:
    text = source.text
    lines = _lines_with(text, component.words) if component.spellings else []
    numbered = [span for span in lines if _NUMBER.search(text, *span)]
    # Compiling the patterns is most of the cost, and most files need none of them.
    near = [span for span in _widened(lines, len(text)) if _NUMBER.search(text, *span)]
    for spelling in component.spellings if near or numbered else ():
        spans = (
            _blocks(source, spelling, lines)
            if spelling.under
            else near
            if spelling.multiline
            else numbered
        )
        for start, end in spans:
            if not spelling.needs or spelling.needs in text[start:end].lower():
                for match in re.compile(spelling.pattern, re.VERBOSE).finditer(text, start, end):
                    yield spelling.role, match, ""


def _lines_with(text: str, words: tuple[str, ...]) -> list[Span]:
    if not words:
        return [match.span() for match in re.finditer(r".+", text)]
    # One byte for each character, so that offsets hold.
    lowered, spans = text.encode("ascii", "replace").lower(), []
    for word in map(str.encode, words):
        at = lowered.find(word)
        while at >= 0:
            start = max(lowered.rfind(b"\n", max(0, at - _REACH), at) + 1, at - _REACH)
            end = lowered.find(b"\n", at, at + 4 * _REACH)
            spans.append((start, end if end >= 0 else min(at + 4 * _REACH, len(text))))
            at = lowered.find(word, end if end >= 0 else at + 3 * _REACH)
    return sorted(set(spans))


def _widened(spans: list[Span], length: int) -> list[Span]:
    merged: list[Span] = []
    for start, end in spans:
        start, end = max(0, start - _REACH), min(length, end + _REACH)
        if merged and start <= merged[-1][1]:
            start = merged.pop()[0]
        merged.append((start, end))
    return merged


def _blocks(source: Source, spelling: Spelling, lines: list[Span]) -> Iterator[Span]:
    """The value of each YAML or JSON key that the spelling is `under`."""
    if not re.search(r"\.(?:ya?ml|json)\b", source.path):
        return
    key = re.compile(
        rf"""(?x)(?:^[ \t-]*|[{{,]\s*)["']?(?i:{spelling.under})["']?[ \t]*:[ \t]*""", re.MULTILINE
    )
    for match in (match for span in lines for match in key.finditer(source.text, *span)):
        start = match.end()
        if source.text[start : start + 1] in ("{", "["):
            yield start, _bracket_end(source.text, start)
        elif source.text[start : start + 1] in ("\n", "#"):
            first = last = source.place(start).line
            indent = len(re.sub(r"[^ \t-].*", "", source.line(first)))
            for line in source.lines[first : first + _MOST_BLOCK_LINES]:
                is_item = line.lstrip().startswith("- ") and indent_of(line) == indent
                if line.strip() and indent_of(line) <= indent and not is_item:
                    break
                last += 1
            yield start, source.offset(last) + len(source.line(last))


def _bracket_end(text: str, start: int) -> int:
    depth = 0
    for match in re.compile(r"[][{}]").finditer(text, start, start + 100 * _MOST_BLOCK_LINES):
        depth += 1 if match[0] in "[{" else -1
        if not depth:
            return match.end()
    return start
