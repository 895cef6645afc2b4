"""`nixl-checks bump`."""

from argparse import ArgumentParser, Namespace

from nixl_checks.cli import options as shared
from nixl_checks.commands.bumping import plan_bump
from nixl_checks.facts.versions.release import parse_release
from nixl_checks.report.patch import patch
from nixl_checks.report.terminal import emit
from nixl_checks.report.versions import bump_summary
from nixl_checks.system.writing import write_all


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("component", help="such as doca")
    parser.add_argument(
        "version", help="such as 1.22.0 or, with build and train, 3.5.0-082000-26.07"
    )
    parser.add_argument("--diff", action="store_true", help="show the patch, and change nothing")
    shared.add_repository_options(parser)


def run(options: Namespace) -> int:
    target = parse_release(options.version)
    files, settings = shared.open_repository(options)
    bump = plan_bump(files, settings, options.component, target)
    if not options.diff:
        write_all(files.snapshot.git, bump.rewrites)
    emit(patch(bump.rewrites))
    emit(bump_summary(bump, written=not options.diff), aside=options.diff)
    return 0
