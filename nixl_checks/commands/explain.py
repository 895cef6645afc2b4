"""`nixl-checks explain`."""

from nixl_checks.commands.options import Options
from nixl_checks.report import manual
from nixl_checks.report.terminal import emit


def run(options: Options) -> int:
    emit(manual.overview() if options.id is None else manual.explanation(options.id))
    return 0
