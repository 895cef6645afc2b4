"""`nixl-checks bump`."""

from nixl_checks.commands import opening
from nixl_checks.commands.bumping import plan_bump
from nixl_checks.commands.options import Options
from nixl_checks.repo.rewriting import write_all
from nixl_checks.report.patch import patch
from nixl_checks.report.terminal import emit
from nixl_checks.report.versions import Shortfall, bump_summary, shortfall_text


def run(options: Options) -> int:
    files, settings = opening.open_repository(options)
    bump = plan_bump(files, settings, options.component, options.version, options.group)
    if isinstance(bump, Shortfall):
        emit(shortfall_text(bump), to_stderr=True)
        return 2
    if not options.diff:
        write_all(files.snapshot.git, bump.rewrites)
    emit(patch(bump.rewrites))
    emit(bump_summary(bump, written=not options.diff), to_stderr=options.diff)
    return 0
