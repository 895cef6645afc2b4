"""Names for findings that stay the same when lines move."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence

from nixl_checks.model.finding import Finding


def fingerprinted(findings: Sequence[Finding]) -> Iterator[tuple[Finding, str]]:
    """Findings with one identity are told apart by their order in the file."""
    seen: Counter[tuple[str, str, str]] = Counter()
    for finding in findings:
        seen[finding.identity] += 1
        key = "\0".join([*finding.identity, str(seen[finding.identity])])
        yield finding, hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()
