"""Works out fixes in memory until they converge, so that each file is written once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from nixl_checks.engine.runner import Run, in_order
from nixl_checks.formats.text import Source
from nixl_checks.model.finding import Edit, Finding, Result, Rewrite, Skipped

# One fix can call for another: an edit to the code makes the header's year stale.
_MOST_PASSES = 20


class Fixes(NamedTuple):
    # The run's result, with the findings that only arose from other fixes.
    result: Result
    rewrites: dict[str, Rewrite]


def plan_fixes(run: Run, result: Result, judge: Callable[[Run], Result] = Run.result) -> Fixes:
    """`judge` gave `result`, and is asked again about the fixed files."""
    findings, skipped = list(result.findings), list(result.skipped)
    rewrites: dict[str, Rewrite] = {}
    files, latest = run.files, result.findings
    for _ in range(_MOST_PASSES):
        contents = {}
        for path, group in _fixable_by_path(latest).items():
            # The checks may have read the file in another process, or long ago.
            source = files.attempt(lambda source: source, path)
            if not isinstance(source, Source) or {f.basis for f in group} != {source.checksum}:
                reason = "not fixed: the file changed while it was being checked; run again"
                skipped.append(Skipped(path, reason, group[0].check, failed=True))
                continue
            try:
                contents[path] = source.edited(_compatible_edits(group))
            except UnicodeEncodeError:
                reason = "not fixed: the file's encoding cannot hold the new text"
                skipped.append(Skipped(path, reason, group[0].check, failed=True))
                continue
            before = rewrites[path].before if path in rewrites else source.data
            rewrites[path] = Rewrite(before, contents[path])
        if not contents:
            break
        files = files.beside(files.snapshot.edited(contents))
        again = Run(
            files,
            run.settings,
            run.scope._replace(paths=list(contents), changed=frozenset(contents)),
        )
        latest = [each for each in judge(again).findings if each.place.path in contents]
        known = {(each.rule, each.place.path) for each in findings}
        findings += [each for each in latest if (each.rule, each.place.path) not in known]
    complete = result._replace(
        findings=sorted(findings, key=in_order), skipped=sorted(set(skipped))
    )
    return Fixes(complete, rewrites)


def with_outcome(fixes: Fixes, refused: Mapping[str, str]) -> Result:
    """The result after writing: `refused` gives the reason for each file that was left alone."""
    findings, skipped = [], set(fixes.result.skipped)
    for finding in fixes.result.findings:
        path = finding.place.path
        if finding.edits and path in refused:
            skipped.add(Skipped(path, f"not fixed: {refused[path]}", finding.check, failed=True))
        fixed = bool(finding.edits) and path in fixes.rewrites and path not in refused
        findings.append(finding._replace(fixed=fixed))
    return fixes.result._replace(findings=findings, skipped=sorted(skipped))


def _fixable_by_path(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    groups = defaultdict(list)
    for finding in findings:
        if finding.edits:
            groups[finding.place.path].append(finding)
    return groups


def _compatible_edits(findings: list[Finding]) -> list[Edit]:
    """The edits of as many findings as do not touch each other. The rest wait for the next pass."""
    edits: list[Edit] = []
    for finding in sorted(findings, key=lambda finding: min(finding.edits)):
        if not edits or min(finding.edits).start > edits[-1].end:
            edits += sorted(finding.edits)
    return edits
