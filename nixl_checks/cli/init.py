"""`nixl-checks init`."""

from argparse import ArgumentParser, Namespace

from nixl_checks.cli import options as shared
from nixl_checks.commands import adoption
from nixl_checks.engine.runner import Run
from nixl_checks.facts.view import Scope
from nixl_checks.report import exit_code, welcome
from nixl_checks.report.terminal import emit
from nixl_checks.settings.loading import find_settings_file


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_repository_options(parser)


def run(options: Namespace) -> int:
    files, settings = shared.open_repository(options)
    existing = settings.path if options.config or find_settings_file(files) else None
    written = "" if existing else adoption.write_settings(files, settings, options.preset)
    files, settings = shared.read_snapshot(files.snapshot.git, options)
    result = Run(files, settings, Scope.everything(files.snapshot)).result()
    emit(welcome.render(existing, written, adoption.hook_entry(), result))
    # What already fails is this command's answer, not its failure.
    return exit_code(result._replace(findings=[]), strict=False)
