"""duplicate-definition in C, C++ and CUDA: a name defined twice in one scope and `#if` branch."""

import re
from collections.abc import Hashable, Iterator

from nixl_checks.checks.merge_damage.damage import MOST_FINDINGS, defined_twice, is_template
from nixl_checks.facts.cpp.definitions import Definition, definitions
from nixl_checks.facts.cpp.scopes import Scope, scopes, statements
from nixl_checks.facts.cpp.unit import Unit, read_unit
from nixl_checks.formats.kinds import suffix_of
from nixl_checks.formats.text import Source
from nixl_checks.model.finding import Finding, Place

_SCOPE_MACRO = r"""(?mx)
    ^\s* (?=[A-Z_]) (?:\w*_)? (?:(?i:BEGIN|END)|START|OPEN|CLOSE|NAMESPACE|TRY|CATCH) (?![a-zA-Z])
"""
_PICKS_A_TARGET = r"^(?:omp .*variant|GCC target|clang attribute|pop_macro)"


def duplicate_definitions(source: Source) -> Iterator[Finding]:
    unit = read_unit(source.text)
    is_c = suffix_of(source.path) in ("c", "h")
    left = MOST_FINDINGS
    for scope in scopes(unit):
        seen: dict[tuple[Hashable, int], Definition] = {}
        for again in definitions(scope, is_c):
            _, _, branch = again.statement
            first = seen.setdefault((again.key, branch), again)
            if first is again or not left:
                continue
            left -= 1
            if _may_differ(unit, scope, first, again):
                seen[again.key, branch] = again
            elif not is_template(source):
                places = _place(source, unit, first), _place(source, unit, again)
                yield defined_twice(again.what, again.name, *places)


def _may_differ(unit: Unit, scope: Scope, first: Definition, again: Definition) -> bool:
    """Whether a macro between the two may give them other names, or other scopes."""
    (_, start, _), (text, end, _) = first.statement, again.statement
    words = set(re.findall(r"\w+", text))
    for directive in unit.directives:
        if start <= directive.start < end:
            name = re.match(r"\w*", directive.rest)
            if directive.name == "include" or re.search(_PICKS_A_TARGET, directive.rest):
                return True
            if directive.name in ("define", "undef") and name and name[0] in words:
                return True
    between = (text for text, offset, _ in statements(scope) if start < offset <= end)
    return any(re.search(_SCOPE_MACRO, text) for text in between)


def _place(source: Source, unit: Unit, definition: Definition) -> Place:
    text, end, _ = definition.statement
    start = max(0, end - len(text))
    last_word = re.findall(r"\w+", definition.name.partition("<")[0])[-1:]
    word = re.compile(rf"\b{''.join(last_word)}\b(?!\s*::)").search(unit.code, start, end)
    return source.place(word.start() if word else end - 1)
