"""Works out what is installed together: from requirements files, projects and build commands."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from packaging.utils import canonicalize_name

from nixl_checks.formats.kinds import install_role, name_of
from nixl_checks.formats.requirements import (
    Item,
    Problem,
    Reference,
    Wanted,
    read_requirements_file,
)
from nixl_checks.formats.text import Source

if TYPE_CHECKING:
    from nixl_checks.formats.pip_commands import PipCall
    from nixl_checks.formats.projects import Project
    from nixl_checks.formats.steps import Step

# Gives a reader's result for a path, or None if the file cannot be read.
Facts = Callable[[Callable[[Source], Any], str], Any]
_REQUIREMENTS_NAME = r"(?i)(?:^|/)(?:[^/]*requirements?[^/]*|(?:requirements?|reqs)/.*|reqs[^/]*)$"


class Install(NamedTuple):
    """What one resolver sees at one time."""

    wanted: tuple[Wanted, ...]
    problems: tuple[Problem, ...]
    flags: frozenset[str] = frozenset()
    is_uninstall: bool = False
    is_conditional: bool = False


class InstallSet(NamedTuple):
    """The installs that build one environment, in order."""

    installs: tuple[Install, ...]
    files: frozenset[str]  # those that were read, or looked for in vain
    python: str = ""


def install_sets(
    paths: Iterable[str], has_file: Callable[[str], bool], facts: Facts
) -> list[InstallSet]:
    sets: list[InstallSet] = []
    by_file: dict[str, tuple[InstallSet, set[str]]] = {}
    consumed: set[str] = set()
    for path in paths:
        role = install_role(path)
        if role == "project":
            sets += _project_sets(path, has_file, facts)
        elif role == "commands":
            for calls in facts(_read_commands, path) or ():
                gathering = _Gathering(path, has_file, facts)
                sets.append(gathering.as_set([gathering.call(call) for call in calls]))
                consumed |= gathering.files
        elif role == "list" and _is_root_candidate(path, has_file, facts):
            gathering = _Gathering(path, has_file, facts)
            gathering.include(path, is_constraint=False)
            by_file[path] = gathering.as_set([gathering.finish()]), gathering.files - {path}
    # A file that is installed through another is judged there. In a cycle, each file is a root.
    for path, (_, reached) in by_file.items():
        consumed |= {
            other for other in reached if other not in by_file or path not in by_file[other][1]
        }
    return sets + [found for path, (found, _) in by_file.items() if path not in consumed]


def _is_root_candidate(path: str, has_file: Callable[[str], bool], facts: Facts) -> bool:
    stem, _, suffix = path.rpartition(".")
    # What pip-compile makes of an `.in` file is what gets installed.
    if re.search(r"(?i)constraint|overrides", name_of(path)) or (
        suffix == "in" and has_file(f"{stem}.txt")
    ):
        return False
    return bool(re.search(_REQUIREMENTS_NAME, path) or facts(_looks_like_requirements, path))


def _looks_like_requirements(source: Source) -> bool:
    if not re.search(
        r"(?m)^(?:[\w.-]+(?:\[[\w,. -]*\])? *[<>=~]=? *\d|-[rc] )", source.text[:2000]
    ):
        return False
    return not any(isinstance(item, Problem) for item in read_requirements_file(source))


def _read_commands(source: Source) -> "list[list[PipCall]]":
    if not re.search(r"(?i)pip(?:[^\n]|\\\n){0,200}(?:install|sync)", source.text):
        return []
    from nixl_checks.formats.pip_commands import read_pip_calls

    return read_pip_calls(source)


def _read_project(source: Source) -> "Project":
    from nixl_checks.formats.projects import read_project

    return read_project(source)


def _project_sets(path: str, has_file: Callable[[str], bool], facts: Facts) -> Iterator[InstallSet]:
    if not (project := facts(_read_project, path)):
        return
    choices = [(False, name) for name in ("", *project.extras)] + [
        (True, name) for name in project.groups
    ]
    for is_group, name in choices:
        gathering = _Gathering(path, has_file, facts)
        if is_group:
            gathering.group(path, name)
        else:
            gathering.project(path, [name])
        gathering.add(project.constraints, path)
        yield gathering.as_set([gathering.finish()])._replace(python=project.python)


class _Gathering:
    """Collects requirements, following each reference once."""

    def __init__(self, path: str, has_file: Callable[[str], bool], facts: Facts) -> None:
        self.files = {path}
        self._has_file = has_file
        self._facts = facts
        self._found: list[Wanted | Problem] = []
        self._seen: set[tuple[str, object]] = set()
        self._open: list[str] = []

    def as_set(self, installs: list[Install]) -> InstallSet:
        return InstallSet(tuple(installs), frozenset(self.files))

    def finish(self) -> Install:
        found, self._found, self._seen = self._found, [], set()
        wanted = tuple(item for item in found if isinstance(item, Wanted))
        return Install(wanted, tuple(item for item in found if isinstance(item, Problem)))

    def call(self, call: "PipCall") -> Install:
        for item in call.items:
            if isinstance(item, Reference):
                self._follow(item, partial(_from_command, item.place.path, call.step), call)
            else:
                self._found.append(item)
        return self.finish()._replace(
            flags=call.flags,
            is_uninstall=call.is_uninstall,
            is_conditional=bool(call.step.command.branches),
        )

    def include(self, path: str, is_constraint: bool) -> None:
        if self._first_visit(path, is_constraint):
            self._open.append(path)
            for item in self._facts(read_requirements_file, path) or ():
                if isinstance(item, Wanted):
                    item = item._replace(is_constraint=is_constraint)
                self.add([item], path)
            self._open.pop()

    def project(self, path: str, extras: Iterable[str]) -> None:
        if project := self._facts(_read_project, path):
            for extra in "", *map(canonicalize_name, extras):
                if self._first_visit(path, ("extra", extra)):
                    items = project.extras.get(extra, ()) if extra else project.dependencies
                    self.add(items, path, project.name)

    def group(self, path: str, name: str, asked: Reference | None = None) -> None:
        project, name = self._facts(_read_project, path), canonicalize_name(name)
        key = f"{path}:{name}"
        if asked and key in self._open:
            self._found.append(Problem(asked.place, f"the group '{name}' includes itself"))
        elif project and asked and name not in project.groups:
            self._found.append(Problem(asked.place, f"{path} has no dependency group '{name}'"))
        elif project and self._first_visit(path, ("group", name)):
            self._open.append(key)
            self.add(project.groups[name], path, project.name)
            self._open.pop()

    def add(self, items: Iterable[Item], path: str, own_name: str = "") -> None:
        for item in items:
            if isinstance(item, Wanted) and item.name == own_name:
                self.project(path, sorted(item.requirement.extras))
            elif not isinstance(item, Reference):
                self._found.append(item)
            elif item.kind == "group":
                self.group(path, item.target, item)
            else:
                # pip finds an include beside the file, and a project from where it is run.
                folders = [posixpath.dirname(path), *[""] * (item.kind == "project")]
                self._follow(item, partial(_from_folders, folders))

    def _follow(
        self,
        reference: Reference,
        candidates: Callable[[str], list[str]],
        call: "PipCall | None" = None,
    ) -> None:
        kind, target, place = reference
        names, extras = [target], ""
        if kind == "project":
            folder, _, extras = target.partition("[")
            names = [posixpath.join(folder, name) for name in ("pyproject.toml", "setup.py")]
        elif kind == "group":
            file, _, extras = target.rpartition(":")
            names = [file or "pyproject.toml"]
        found = [path for name in names if (path := self._first_file(candidates(name)))]
        for path in found:
            if kind == "group":
                self.group(path, extras, reference)
            elif kind == "project" or name_of(path) == "pyproject.toml":
                self.project(path, re.findall(r"[\w.-]+", extras))
            elif path in self._open:
                self._found.append(Problem(place, f"including {target} again makes a cycle"))
            else:
                self.include(path, kind == "constraints")
            if call and call.is_uv and name_of(path) == "pyproject.toml":
                self.add(getattr(self._facts(_read_project, path), "constraints", ()), path)
        if not found and kind != "project":
            self._found.append(_not_found(reference, candidates(names[0]), call))

    def _first_file(self, candidates: list[str]) -> str | None:
        for path in filter(_is_inside, map(posixpath.normpath, candidates)):
            self.files.add(path)
            if self._has_file(path):
                return path
        return None

    def _first_visit(self, path: str, way: object) -> bool:
        self.files.add(path)
        is_new = (path, way) not in self._seen
        self._seen.add((path, way))
        return is_new


def _is_inside(path: str) -> bool:
    return not re.match(r"/|\.\.(?:/|$)|.*\0", posixpath.normpath(path))


def _not_found(reference: Reference, candidates: list[str], call: "PipCall | None") -> Problem:
    _, target, place = reference
    if "${" in target:
        return Problem(place, f"the variable in `{target}` has no known value", True, "*")
    # A build command may well name a file that an earlier one made or downloaded.
    plain = not call or not (
        call.step.command.folder or call.step.workdir or target.startswith("/")
    )
    if "://" in target:
        return Problem(place, f"{target} is a URL, which is never opened", not call)
    if not any(map(_is_inside, candidates)):
        return Problem(place, f"{target} is outside the repository, and is never opened", plain)
    return Problem(place, f"{target} is not a file in the repository", plain)


def _from_folders(folders: list[str], target: str) -> list[str]:
    return [posixpath.join(folder, target) for folder in folders]


def _from_command(script: str, step: "Step", target: str) -> list[str]:
    """Where a command's file may be. Scripts run from the root or from their own folder."""
    folder, paths = step.command.folder, []
    if "\0" in folder:  # such as `cd "$(dirname "$0")/.."`
        folder = folder.rpartition("\0")[2].lstrip("/")
    inside = posixpath.normpath(posixpath.join(step.workdir, step.command.folder, target))
    for origin, destination in reversed(step.copies):
        rest = posixpath.relpath(inside, destination) if "\0" not in inside + destination else ".."
        if rest == "." or rest == posixpath.basename(origin):
            paths.append(origin)
        elif "*" in origin:
            paths.append(posixpath.join(posixpath.dirname(origin), rest))
        if not rest.startswith(".."):
            paths.append(posixpath.join(origin, rest))
    if not step.copies:
        paths.append(posixpath.join(folder, target))
    starts = ["", posixpath.dirname(script)]
    if "\0" in step.command.folder or step.workdir:
        starts.reverse()
    return [posixpath.join(start, path) for path in paths for start in starts]
