"""`nixl-checks init`."""

from nixl_checks.commands import adoption, opening, welcome
from nixl_checks.commands.options import Options
from nixl_checks.engine.runner import Run
from nixl_checks.facts.scope import Scope
from nixl_checks.report import exit_code
from nixl_checks.report.terminal import emit
from nixl_checks.settings.loading import find_settings_file


def run(options: Options) -> int:
    files, settings = opening.open_repository(options)
    existing = settings.path if options.config or find_settings_file(files.source) else None
    written = "" if existing else adoption.write_settings(files, settings, options.preset)
    files, settings = opening.read_snapshot(files.snapshot.git, options)
    result = Run(files, settings, Scope.everything(files.snapshot)).result()
    emit(welcome.render(existing, written, adoption.hook_entry(), result))
    # What already fails is this command's answer, not its failure.
    return exit_code(result._replace(findings=[]), strict=False)
