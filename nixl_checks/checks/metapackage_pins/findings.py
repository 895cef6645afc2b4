"""Says which backends escape a pin, and which lines hold them."""

from collections.abc import Iterable, Iterator, Mapping

from packaging.specifiers import Specifier

from nixl_checks.checks.metapackage_pins.families import Family
from nixl_checks.checks.metapackage_pins.leaks import Leak, Pin, escapes, find_leaks, needs_of
from nixl_checks.facts.installs.environments import by_environment, only
from nixl_checks.facts.installs.sets import InstallSet
from nixl_checks.formats.requirements import Problem
from nixl_checks.formats.specifiers import CAPS
from nixl_checks.model.finding import Finding, Outcome, Place, Related


def judge(sets: Iterable[InstallSet], families: Mapping[str, Family]) -> Iterator[Outcome]:
    leaks: dict[tuple[Place, str], list[Leak]] = {}
    for install_set in sets:
        problems = [problem for install in install_set.installs for problem in install.problems]
        names = {wanted.name for install in install_set.installs for wanted in install.wanted}
        present = sorted(families.keys() & (names | {problem.hides for problem in problems}))
        # A file that could not be opened matters where it could have held a cap.
        yield from (p.as_skipped() for p in problems if p.is_mistake or (present and not p.hides))
        for family in (families[name] for name in present):
            for installs in by_environment(only(install_set, {family.name, *family.backends})):
                for found in find_leaks(family, installs):
                    if isinstance(found, Problem):
                        yield found.as_skipped()
                    else:
                        leaks.setdefault((found.pin.cap.place, family.name), []).append(found)
    yield from map(_finding, leaks.values())


def _finding(leaks: list[Leak]) -> Finding:
    pin = leaks[0].pin
    by_backend = {leak.backend: leak for leak in sorted(leaks, key=lambda leak: leak.backend)}
    *others, last = by_backend
    names = f"{', '.join(others)} and {last}" if others else last
    related = {
        Related(
            leak.asked_at,
            f"{leak.backend} is {'re' * leak.is_reinstall}installed here without that cap",
        )
        for leak in leaks
        if leak.asked_at
    }
    related |= {
        Related(leak.pin.request.place, f"{pin.family.name} is installed here")
        for leak in leaks
        if leak.pin.request != leak.pin.cap
    }
    where = "beside it, or where the backend is installed" if related else "beside it"
    remedy = [f"add {where}:", *(_line_for(leak.pin, name) for name, leak in by_backend.items())]
    if not any(leak.is_reinstall for leak in leaks) and (
        fixed := _first_tight_release(pin, by_backend)
    ):
        remedy.append(
            f"or move to {pin.family.name} {fixed}, the first release that no longer leaks"
        )
    requirement = pin.cap.requirement
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    return Finding(
        "unpinned-backend",
        pin.cap.place,
        f"`{requirement.name}{extras}{requirement.specifier}` caps only the metapackage: "
        f"{names} can still rise above it",
        "\n".join(remedy),
        subject=pin.family.name,
        related=tuple(sorted(related)),
    )


def _line_for(pin: Pin, backend: str) -> str:
    if pin.family.by_series and pin.family.releases is not None:
        major, minor = (*pin.ceiling(backend).release, 0)[:2]
        specifiers = f"=={major}.{minor}.*"
    else:
        specifiers = ",".join(sorted({str(cap) for cap in pin.caps if cap.operator in CAPS}))
        # Not every release has a backend of the same number, and `==` would then install nothing.
        known = pin.family.known(backend)
        if known and pin.release not in known:
            specifiers = f"<={pin.release}"
    marker = pin.request.requirement.marker or pin.cap.requirement.marker
    return f"{backend}{specifiers}" + (f" ; {marker}" if marker else "")


def _first_tight_release(pin: Pin, backends: Iterable[str]) -> str | None:
    if pin.family.releases is None:
        return str(pin.family.fixed_in) if pin.family.fixed_in else None
    for release in pin.family.versions([]):
        if release > pin.release:
            later = pin._replace(release=release, caps=[Specifier(f"=={release}")])
            needs = needs_of(later)
            if not any(escapes(later, name, needs.get(name, [])) for name in {*needs, *backends}):
                return str(release)
    return None
