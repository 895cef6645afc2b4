"""`nixl-checks audit`."""

import os
from collections.abc import Callable
from contextlib import ExitStack

from nixl_checks.checks.version_drift.survey import survey_all
from nixl_checks.commands import opening
from nixl_checks.commands.options import Options
from nixl_checks.engine.replay import replay
from nixl_checks.engine.runner import Run
from nixl_checks.engine.unused_suppressions import unused_suppressions
from nixl_checks.facts.files import Files
from nixl_checks.facts.scope import Scope
from nixl_checks.facts.versions.survey import Survey
from nixl_checks.model.errors import Refusal
from nixl_checks.repo.cloning import is_url, temporary_clone, without_credentials
from nixl_checks.repo.git import Git
from nixl_checks.report import deliver, exit_code, render, summary
from nixl_checks.report.audit import Audit
from nixl_checks.report.progress import progress_bars
from nixl_checks.settings.loading import Settings
from nixl_checks.system.workers import Progress


def run(options: Options) -> int:
    opening.enter_folder(options)
    target = options.target or Git().root
    with ExitStack() as clone:
        with progress_bars() as bar:
            if os.path.isdir(target):
                git = Git(target)
                name = os.path.basename(git.root)
            elif is_url(target):
                git = Git(clone.enter_context(temporary_clone(target, bar("Cloning"))))
                name = without_credentials(target)
            else:
                raise Refusal(f"{target} is neither a folder nor a git URL")
            folder = "."
            if git.has_work_tree:
                folder = opening.repository_path(git, os.path.realpath(target))
            elif options.rev is None:
                options.rev = "HEAD"
            files, settings = opening.read_snapshot(git, options)
            done = _audit(name, files, settings, folder, options.history, bar)
        deliver(lambda colour: _report(done, files, options.format, colour), options.output)
    if options.html:
        from nixl_checks.report.html import page

        deliver(lambda colour: page(done), options.html)
    return exit_code(done.result, options.strict)


def _audit(
    name: str,
    files: Files,
    settings: Settings,
    folder: str,
    span: str | None,
    bar: Callable[[str], Progress],
) -> Audit:
    """Audit the files under `folder` and, with `span`, the commits in that range."""
    scope, prefix = Scope.everything(files.snapshot), ""
    if folder != ".":
        prefix = f"{folder}/"
        scope = Scope.only([path for path in scope.paths if path.startswith(prefix)])
    run = Run(files, settings, scope)
    result = run.result(bar("Checking"))
    if not result.files_checked:
        raise Refusal(f"no files were checked in {name}: none is tracked, text and not excluded")
    surveys: list[Survey] = []
    if "version-drift" in run.views:
        surveys, _ = survey_all(opening.whole_view("version-drift", files, settings))
    history = None
    if span is not None:
        history = replay(files.snapshot.git, settings, span, prefix, bar("Replaying"))
    unused = unused_suppressions(run, result)
    return Audit(name, files.snapshot.description, result, unused, surveys, history)


def _report(done: Audit, files: Files, form: str, colour: bool) -> str:
    if form == "json":
        return summary.as_json(done)
    return (
        summary.as_text(done, colour)
        if form == "text"
        else render(form, done.result, files, colour)
    )
