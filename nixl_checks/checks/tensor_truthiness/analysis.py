"""Analyses one module, and goes on to the costly part only if there may be something to report."""

from collections.abc import Collection, Iterator

from nixl_checks.checks.tensor_truthiness.declarations import Declarations
from nixl_checks.checks.tensor_truthiness.flow import find_suspects
from nixl_checks.formats.python import parse
from nixl_checks.formats.text import Source
from nixl_checks.model.finding import Finding


def findings_in(
    source: Source, own_types: frozenset[str], rules: Collection[str]
) -> Iterator[Finding]:
    tree = parse(source)
    declarations = Declarations(tree, own_types)
    suspects = find_suspects(tree, source.lines, declarations)
    if suspects or "likely-array" in rules:
        from nixl_checks.checks.tensor_truthiness.findings import Reporter

        reporter = Reporter(source, tree, declarations, suspects)
        if "ambiguous-truth" in rules:
            yield from reporter.ambiguous_truths()
        if "likely-array" in rules:
            yield from reporter.likely_arrays()
