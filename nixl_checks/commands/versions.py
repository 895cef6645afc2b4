"""`nixl-checks versions`."""

from nixl_checks.checks.version_drift.survey import survey_all
from nixl_checks.commands import opening
from nixl_checks.commands.options import Options
from nixl_checks.model.finding import Result
from nixl_checks.report import deliver, exit_code, versions


def run(options: Options) -> int:
    surveys, skipped = survey_all(
        opening.whole_view("version-drift", *opening.open_repository(options))
    )
    render = versions.as_json if options.format == "json" else versions.as_text
    deliver(lambda colour: render(surveys, skipped), options.output)
    return exit_code(Result([], skipped, 0), strict=False)
