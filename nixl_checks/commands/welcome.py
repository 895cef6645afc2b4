"""What `init` prints: the next steps, and a way out of each finding that is already there."""

import re
from collections.abc import Iterator

from nixl_checks.commands.adoption import toml_value
from nixl_checks.formats.suppressions import how_to_suppress
from nixl_checks.model.finding import Finding, Result
from nixl_checks.report.terminal import printable
from nixl_checks.report.text import finding_lines, skipped_lines, totals
from nixl_checks.settings.loading import SETTINGS_FILE


def render(existing: str | None, written: str, hook_entry: str, result: Result) -> str:
    if existing:
        lines = [
            printable(f"The settings in {existing} already exist, and were left as they are."),
            "",
        ]
    else:
        lines = [f"Wrote {SETTINGS_FILE}:", "", *_indented(written)]
    lines += ["Add this to .pre-commit-config.yaml, then run `pre-commit install`:", ""]
    lines += _indented(hook_entry)
    if result.findings:
        lines += ["These already fail, and would block the next commit that touches them:", ""]
    for finding in result.findings:
        lines += [*finding_lines(finding, colour=False), *map(printable, _ways_out(finding)), ""]
    return "\n".join([*lines, *skipped_lines(result.skipped), totals(result)]) + "\n"


def _ways_out(finding: Finding) -> Iterator[str]:
    pattern = "/" + re.sub(r"[][*?\\]", r"\\\g<0>", finding.place.path)
    if not finding.rule.startswith("missing-") and not finding.place.path.endswith(".json"):
        yield f"  or suppress it: put the comment `{how_to_suppress(finding.rule)}` above the line"
    yield f"  or exclude it: add {toml_value(pattern)} to `exclude` under [{finding.check}]"


def _indented(text: str) -> list[str]:
    return [f"    {printable(line)}".rstrip() for line in text.split("\n")]
