"""One line for each finding, for editors."""

from nixl_checks.facts.files import Files
from nixl_checks.model.finding import Result
from nixl_checks.report.text import headline, skipped_lines, totals


def render(result: Result, files: Files, colour: bool) -> str:
    lines = [headline(finding, colour) for finding in result.findings]
    return "\n".join([*lines, *skipped_lines(result.skipped), totals(result)]) + "\n"
