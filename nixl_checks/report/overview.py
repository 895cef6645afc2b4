"""Several audits as one table, or as JSON."""

from collections import Counter
from collections.abc import Mapping, Sequence

from nixl_checks.report import json, summary
from nixl_checks.report.audit import Audit
from nixl_checks.report.terminal import columns, printable

Failures = Mapping[str, str]  # each target that could not be audited, and why


def table(audits: Sequence[Audit]) -> list[list[str]]:
    """A row of headings, and one for each audit. Each check that found something has a column."""
    checks = sorted({finding.check for audit in audits for finding in audit.result.findings})
    rows = [["Repository", "Commit", "Files", "Findings", *checks, "Excused", "Skipped"]]
    for audit in audits:
        result = audit.result
        by_check = Counter(finding.check for finding in result.findings)
        counts = result.files_checked, len(result.findings), *(by_check[id] for id in checks)
        counts += len(audit.excused), len(result.skipped)
        commit = f"{audit.commit.oid[:9]} {audit.commit.date}" if audit.commit else "none"
        rows.append([audit.name, commit, *(f"{count:,}" for count in counts)])
    return rows


def as_text(audits: Sequence[Audit], failures: Failures) -> str:
    lines = columns(table(audits))
    lines += [f"  not audited: {target}: {cause}" for target, cause in failures.items()]
    lines += ["", "Audit one repository, or add `--html FILE`, for the details."]
    return "\n".join(map(printable, lines)) + "\n"


def as_json(audits: Sequence[Audit], failures: Failures) -> str:
    return json.dumped(
        {
            "version": 1,
            "repositories": list(map(summary.as_object, audits)),
            "failed": [{"repository": target, "reason": why} for target, why in failures.items()],
        }
    )
