"""`nixl-checks versions`."""

from argparse import ArgumentParser, Namespace

from nixl_checks.checks.version_drift.survey import survey_all
from nixl_checks.cli import options as shared
from nixl_checks.model.finding import Result
from nixl_checks.report import deliver, exit_code, versions


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_revision_option(parser)
    shared.add_output_options(parser, ("text", "json"))
    shared.add_repository_options(parser)


def run(options: Namespace) -> int:
    surveys, skipped = survey_all(*shared.open_repository(options))
    render = versions.as_json if options.format == "json" else versions.as_text
    deliver(lambda colour: render(surveys, skipped), options.output)
    return exit_code(Result([], skipped, 0), strict=False)
