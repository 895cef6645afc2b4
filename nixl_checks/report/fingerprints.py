"""Names for findings that stay the same when lines move, for services that compare reports."""

import hashlib
from collections import Counter

from nixl_checks.engine.compare import traces
from nixl_checks.facts.files import Files
from nixl_checks.model.finding import Finding, Result


def fingerprints(result: Result, files: Files, by_block: bool = True) -> dict[Finding, str]:
    """Copies are told apart by the block that holds them, and then by their order."""
    # The old ones keep their numbers, so that a new copy never takes the name of one of them.
    findings = [*result.existing, *result.findings]
    seen: Counter[tuple[str, ...]] = Counter()
    names = {}
    for finding, trace in zip(findings, traces(findings, files), strict=True):
        identity: tuple[str, ...] = trace.rule, trace.path, trace.subject
        if by_block and trace.surroundings.enclosing:
            identity += (trace.surroundings.enclosing,)
        seen[identity] += 1
        key = "\0".join([*identity, str(seen[identity])])
        names[finding] = hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()
    return names
