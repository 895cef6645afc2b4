"""A whole repository at a glance: its findings, idle suppressions, versions and past."""

from collections.abc import Callable
from typing import NamedTuple

from nixl_checks.checks import CHECK_OF_RULE, CHECKS
from nixl_checks.checks.version_drift.survey import Survey, survey_all
from nixl_checks.engine.replay import History, replay
from nixl_checks.engine.runner import Run
from nixl_checks.facts.files import Files
from nixl_checks.facts.view import Scope
from nixl_checks.formats.kinds import kind_of
from nixl_checks.formats.patterns import matcher
from nixl_checks.formats.suppressions import KEYWORD, Suppression, read_suppressions
from nixl_checks.model.errors import Refusal
from nixl_checks.model.finding import Result
from nixl_checks.settings.loading import Settings, rules_named
from nixl_checks.system.workers import Progress


class Audit(NamedTuple):
    name: str
    description: str  # of what was read
    result: Result
    unused_suppressions: list[Suppression]
    surveys: list[Survey]
    history: History | None


def audit(
    name: str,
    files: Files,
    settings: Settings,
    folder: str,
    span: str | None,
    bar: Callable[[str], Progress],
) -> Audit:
    """Audit the files under `folder` and, with `span`, the commits in that range."""
    prefix = "" if folder == "." else f"{folder}/"
    paths = [path for path in Scope.everything(files.snapshot).paths if path.startswith(prefix)]
    run = Run(files, settings, Scope(paths, narrowed=bool(prefix)))
    result = run.result(bar("Checking"))
    if not result.files_checked:
        raise Refusal(f"no files were checked in {name}: none is tracked, text and not excluded")
    surveys = survey_all(files, settings)[0] if CHECKS["version-drift"] in settings.checks else []
    history = (
        None
        if span is None
        else replay(files.snapshot.git, settings, span, prefix, bar("Replaying"))
    )
    return Audit(name, files.snapshot.description, result, _unused(run, result), surveys, history)


def _unused(run: Run, result: Result) -> list[Suppression]:
    unjudged = {(each.path, each.check) for each in result.skipped}
    unused = []
    for path in sorted(set(run.files.snapshot.search([KEYWORD])).intersection(run.scope.paths)):
        found = run.files.facts(read_suppressions, path)
        for suppression in found if isinstance(found, list) else ():
            if suppression.place not in run.used_suppressions and not _is_sample(run, suppression):
                checks = _checks_that_ran(run, suppression)
                if checks is not None and not any((path, check) in unjudged for check in checks):
                    unused.append(suppression)
    return unused


def _checks_that_ran(run: Run, suppression: Suppression) -> set[str] | None:
    """The checks that a suppression is about; None unless each of them judged its file."""
    path = suppression.place.path
    try:
        rules = rules_named(suppression.ids)
    except Refusal:  # a mistyped id silences nothing
        return None if matcher(tuple(run.settings.table.get("exclude", ())))(path) else set()
    checks = {CHECK_OF_RULE[rule].id for rule in rules}
    excluded = any(matcher(run.settings.exclusions(check))(path) for check in checks)
    return checks if rules <= run.settings.rules and not excluded else None


def _is_sample(run: Run, suppression: Suppression) -> bool:
    """Documentation may show a suppression in a code block."""
    from nixl_checks.formats.markdown import fenced_lines

    path, line, _ = suppression.place
    source = run.files.source(path) if kind_of(path) == "markdown" else None
    return source is not None and line in fenced_lines(source.lines)
