"""Follows one family through one environment's installs, and finds the backends that escape."""

from collections.abc import Iterator
from typing import NamedTuple

from packaging.specifiers import Specifier
from packaging.version import Version

from nixl_checks.checks.metapackage_pins.families import Family, Needs, possible_versions
from nixl_checks.facts.installs.sets import Install
from nixl_checks.formats.requirements import Problem, Wanted
from nixl_checks.formats.specifiers import CAPS, admits, bound_of
from nixl_checks.model.finding import Place

_REINSTALLS = {"--force-reinstall", "--reinstall", "--ignore-installed", "-I"}
_UPGRADES = _REINSTALLS | {"--upgrade", "-U"}


class Pin(NamedTuple):
    family: Family
    cap: Wanted  # the line with the tightest cap
    request: Wanted  # the line that installs it, which differs if the cap is a constraint
    caps: list[Specifier]
    extras: frozenset[str]
    release: Version

    def ceiling(self, backend: str) -> Version:
        """The backend's version that goes with the release, which may be numbered apart."""
        if self.family.second_level:
            stated = self.family.needs(self.release, None).get(backend, [])
            bounds = [b for s in stated if s.operator in ("==", ">=") and (b := bound_of(s))]
            return max(bounds, default=self.release)
        return self.release


class Leak(NamedTuple):
    pin: Pin
    backend: str
    # Where the user asks for the backend, and whether that replaces what the pin installed.
    asked_at: Place | None
    is_reinstall: bool


class _Backend(NamedTuple):
    specifiers: list[Specifier]  # under which it was last resolved
    asked_at: Place | None = None
    is_reinstall: bool = False


def find_leaks(family: Family, installs: list[Install]) -> Iterator[Leak | Problem]:
    pin: Pin | None = None
    installed: dict[str, _Backend] = {}
    doubts: list[Problem] = []
    with_dependencies = True

    def verdict() -> Iterator[Leak | Problem]:
        for backend, state in installed.items() if pin else ():
            if (
                pin
                and (with_dependencies or state.is_reinstall)
                and escapes(pin, backend, state.specifiers)
            ):
                hidden = [doubt for doubt in doubts if doubt.hides in ("*", backend)]
                yield from hidden
                if not hidden:
                    yield Leak(pin, backend, state.asked_at, state.is_reinstall)

    for install in installs:
        named = {each.name: each for each in install.wanted if not each.is_constraint}
        if install.is_uninstall:
            installed = {name: state for name, state in installed.items() if name not in named}
            pin = None if family.name in named else pin
            continue
        yield from (problem for problem in install.problems if problem.hides == family.name)
        doubts += [problem for problem in install.problems if problem.hides in family.backends]
        needs: Needs = {}
        if family.name in named:
            new = _pin(family, install)
            if isinstance(new, Problem):
                yield new
            # Asking again for what is already there changes nothing.
            if new or install.flags & _UPGRADES or not _is_met(pin, install):
                if install.is_conditional:
                    yield from verdict()
                pin = new if isinstance(new, Pin) else None
                with_dependencies = not install.flags & {"--no-deps", "--no-dependencies"}
                needs = needs_of(pin) if pin and with_dependencies else {}
        touched = sorted(needs.keys() | (named.keys() & family.backends))
        if touched:
            doubts += [problem for problem in install.problems if problem.hides == "*"]
        for backend in touched:
            own = [s for w in install.wanted if w.name == backend for s in w.requirement.specifier]
            request = named.get(backend)
            replaces = bool(install.flags & (_UPGRADES if request else _REINSTALLS))
            specifiers = [*needs.get(backend, []), *own]
            before = installed.get(backend)
            if (
                before
                and not replaces
                and _can_stay(family, backend, before.specifiers, specifiers)
            ):
                installed[backend] = before._replace(specifiers=before.specifiers + specifiers)
            else:
                is_reinstall = replaces and pin is not None and family.name not in named
                installed[backend] = _Backend(
                    specifiers, request.place if request else None, is_reinstall
                )
    yield from verdict()


def needs_of(pin: Pin) -> Needs:
    """What the release asks of its backends, and what those ask of each other."""
    needs = pin.family.needs(pin.release, pin.extras)
    pending = list(needs)
    for backend in pending:
        # A backend that nothing holds is itself the leak; what it brings depends on where it lands.
        if needs[backend]:
            for other, specifiers in pin.family.needs_of_backend(backend, needs[backend]).items():
                pending += [other] * (other not in needs)
                needs.setdefault(other, []).extend(specifiers)
    return needs


def escapes(pin: Pin, backend: str, specifiers: list[Specifier]) -> bool:
    # cuda-toolkit allows a range of nvJitLink on purpose, and a lock file freezes one from it.
    stated = pin.family.needs(pin.release, None).get(backend, []) if pin.family.second_level else []
    frozen = [bound_of(s) for s in specifiers if s.operator == "==" and "*" not in s.version]
    if any(s.operator in CAPS for s in stated) and any(v and admits(stated, v) for v in frozen):
        return False
    ceiling = pin.ceiling(backend)
    shares_numbers = ceiling.release[:2] == pin.release.release[:2]
    for version in possible_versions(pin.family, backend, specifiers, ceiling):
        if pin.family.by_series:
            is_above = version.release[:2] > (*ceiling.release, 0)[:2]
        else:
            is_above = version > ceiling
        if is_above and not (shares_numbers and admits(pin.caps, version)):
            return True
    return False


def _pin(family: Family, install: Install) -> Pin | Problem | None:
    lines = [each for each in install.wanted if each.name == family.name]
    capped = [(s, line) for line in lines for s in line.requirement.specifier if s.operator in CAPS]
    if not capped or any(line.requirement.url for line in lines):
        return None
    caps = [specifier for specifier, _ in capped]
    specifiers = [specifier for line in lines for specifier in line.requirement.specifier]
    versions = family.versions(caps)

    def tightness(pair: tuple[Specifier, Wanted]) -> tuple[int, bool]:
        highest = max((n for n, v in enumerate(versions) if admits([pair[0]], v)), default=-1)
        return highest, pair[1].is_constraint

    _, cap = min(capped, key=tightness)
    if not (admitted := [version for version in versions if admits(specifiers, version)]):
        cause = f"`{cap.requirement}` admits no release of {family.name} that nixl-checks knows"
        return Problem(cap.place, cause)
    requests = [line for line in lines if not line.is_constraint]
    extras = frozenset(extra for line in requests for extra in line.requirement.extras)
    return Pin(family, cap, cap if cap in requests else requests[0], caps, extras, admitted[-1])


def _is_met(pin: Pin | None, install: Install) -> bool:
    lines = (each for each in install.wanted if pin and each.name == pin.family.name)
    return pin is not None and all(
        admits(each.requirement.specifier, pin.release) for each in lines
    )


def _can_stay(family: Family, backend: str, before: list[Specifier], now: list[Specifier]) -> bool:
    """Whether what was installed under `before` may also meet what is asked now."""
    return bool(possible_versions(family, backend, before + now, Version("0")))
