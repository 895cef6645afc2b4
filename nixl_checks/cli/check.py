"""`nixl-checks check`."""

import os
from argparse import ArgumentParser, Namespace

from nixl_checks.cli import options as shared
from nixl_checks.engine.runner import Run
from nixl_checks.facts.view import Scope
from nixl_checks.model.errors import Refusal
from nixl_checks.model.finding import Result
from nixl_checks.repo.pending import Index
from nixl_checks.repo.snapshot import Snapshot
from nixl_checks.report import deliver, exit_code, render
from nixl_checks.report.terminal import emit
from nixl_checks.settings.loading import Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="default: every tracked file")
    parser.add_argument(
        "--since", metavar="REF", help="only files changed since the merge base with REF"
    )
    shared.add_revision_option(parser)
    parser.add_argument(
        "--staged", action="store_true", help="read the index; by default, the staged files"
    )
    parser.add_argument("--fix", action="store_true", help="apply the fixes")
    parser.add_argument("--diff", action="store_true", help="show the fixes as a patch")
    shared.add_run_options(parser)
    shared.add_repository_options(parser)


def run(options: Namespace) -> int:
    for one, other in ("fix", "diff"), ("rev", "staged"), ("fix", "rev"):
        if getattr(options, one) and getattr(options, other):
            raise Refusal(f"--{one} and --{other} cannot be used together")
    files, settings = shared.open_repository(options)
    checks = Run(files, settings, _scope(files.snapshot, settings, options))
    result = checks.result()
    if options.fix or options.diff:
        result = _fixed(checks, result, options)
    # Standard output holds the patch, so that it can be piped to `git apply`.
    aside = options.diff and options.format == "text"
    deliver(lambda colour: render(options.format, result, files, colour), options.output, aside)
    return exit_code(result, options.strict)


def _scope(snapshot: Snapshot, settings: Settings, options: Namespace) -> Scope:
    paths, commits = None, None
    if options.paths:
        paths = snapshot.named([shared.repository_path(snapshot.git, p) for p in options.paths])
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
    return Scope(list(filter(snapshot.is_present, paths)), narrowed=True, commits=commits)


def _fixed(checks: Run, result: Result, options: Namespace) -> Result:
    if not any(finding.edits for finding in result.findings):
        return result
    from nixl_checks.engine.fixes import plan_fixes, with_outcome
    from nixl_checks.report.patch import patch
    from nixl_checks.system.writing import write_each

    fixes = plan_fixes(checks, result)
    if options.fix:
        return with_outcome(fixes, write_each(checks.files.snapshot.git, fixes.rewrites))
    emit(patch(fixes.rewrites), aside=options.format != "text" and not options.output)
    return result
