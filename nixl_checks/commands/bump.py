"""`nixl-checks bump`."""

from nixl_checks.commands import opening
from nixl_checks.commands.bumping import plan_bump
from nixl_checks.commands.options import Options
from nixl_checks.facts.versions.release import parse_release
from nixl_checks.repo.rewriting import write_all
from nixl_checks.report.patch import patch
from nixl_checks.report.terminal import emit
from nixl_checks.report.versions import bump_summary


def run(options: Options) -> int:
    target = parse_release(options.version)
    files, settings = opening.open_repository(options)
    bump = plan_bump(files, settings, options.component, target)
    if not options.diff:
        write_all(files.snapshot.git, bump.rewrites)
    emit(patch(bump.rewrites))
    emit(bump_summary(bump, written=not options.diff), to_stderr=options.diff)
    return 0
