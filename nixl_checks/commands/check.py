"""`nixl-checks check`."""

import os

from nixl_checks.commands import opening
from nixl_checks.commands.options import Options
from nixl_checks.engine.runner import Run
from nixl_checks.facts.scope import Scope
from nixl_checks.model.errors import Refusal
from nixl_checks.model.finding import Result
from nixl_checks.repo.pending import Index
from nixl_checks.repo.snapshot import Snapshot
from nixl_checks.report import deliver, exit_code, render
from nixl_checks.report.terminal import emit
from nixl_checks.settings.loading import Settings


def run(options: Options) -> int:
    for one, other in ("fix", "diff"), ("rev", "staged"), ("fix", "rev"):
        if getattr(options, one) and getattr(options, other):
            raise Refusal(f"--{one} and --{other} cannot be used together")
    files, settings = opening.open_repository(options)
    checks = Run(files, settings, _scope(files.snapshot, settings, options))
    result = checks.result()
    if options.fix or options.diff:
        result = _fixed(checks, result, options)
    # Standard output holds the patch, so that it can be piped to `git apply`.
    to_stderr = options.diff and options.format == "text"
    deliver(lambda colour: render(options.format, result, files, colour), options.output, to_stderr)
    return exit_code(result, options.strict)


def _scope(snapshot: Snapshot, settings: Settings, options: Options) -> Scope:
    paths, commits = None, None
    if options.paths:
        paths = snapshot.named([opening.repository_path(snapshot.git, p) for p in options.paths])
    if options.since is not None:
        base = snapshot.base_with(options.since)
        changed = snapshot.changed_since(base)
        paths = changed if paths is None else sorted(set(paths).intersection(changed))
        commits = snapshot.git.commit(options.since), snapshot.head or base
    elif "temporary-commit" in settings.rules:
        ends = os.getenv("PRE_COMMIT_FROM_REF"), os.getenv("PRE_COMMIT_TO_REF")
        commits = (
            (snapshot.git.commit(ends[0]), snapshot.git.commit(ends[1]))
            if ends[0] and ends[1]
            else None
        )
    if paths is None and options.staged and isinstance(snapshot, Index):
        paths = snapshot.staged()
    if paths is None:
        return Scope.everything(snapshot)._replace(commits=commits)
    return Scope.only(list(filter(snapshot.is_present, paths)))._replace(commits=commits)


def _fixed(checks: Run, result: Result, options: Options) -> Result:
    if not any(finding.edits for finding in result.findings):
        return result
    from nixl_checks.engine.fixes import plan_fixes, with_outcome
    from nixl_checks.repo.rewriting import write_each
    from nixl_checks.report.patch import patch

    fixes = plan_fixes(checks, result)
    if options.fix:
        return with_outcome(fixes, write_each(checks.files.snapshot.git, fixes.rewrites))
    emit(patch(fixes.rewrites), to_stderr=options.format != "text" and not options.output)
    return result
