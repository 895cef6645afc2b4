"""Runs the selected checks over a snapshot, and applies exclusion and suppression."""

from collections.abc import Iterable, Sequence

from nixl_checks.facts.files import Files, skipped_for
from nixl_checks.facts.view import Context, Scope
from nixl_checks.formats.text import Source
from nixl_checks.model.errors import Refusal
from nixl_checks.model.finding import Finding, Outcome, Place, Result, Skipped
from nixl_checks.settings.loading import Settings
from nixl_checks.system.workers import Progress, meanwhile, shared_map

_EXCERPT_WIDTH = 160
# From this many files on, a second process for the repository checks repays its start.
_MANY_FILES = 200


class Run:
    def __init__(self, files: Files, settings: Settings, scope: Scope) -> None:
        self.files = files
        self.settings = settings
        self.scope = scope
        contexts = [Context(check, files, settings, scope) for check in settings.checks]
        self.by_file = [each for each in contexts if each.check.depends_on == "file"]
        self.by_repository = [each for each in contexts if each.check.depends_on == "repository"]
        self.used_suppressions: set[Place] = set()

    def result(self, progress: Progress | None = None) -> Result:
        overlap = bool(self.by_file and self.by_repository) and len(self.scope.paths) >= _MANY_FILES
        with meanwhile(self._check_whole_repository, overlap) as answer:
            per_file = shared_map(self.check_file, self.scope.paths, progress)
            across_files, passed_over = answer()
        outcomes = self.sift(
            outcome for found in (*per_file, across_files) for outcome in found or ()
        )
        findings = {self._with_excerpt(each) for each in outcomes if isinstance(each, Finding)}
        skipped = {each for each in outcomes if isinstance(each, Skipped)}
        read = (
            path
            for path, found in zip(self.scope.paths, per_file, strict=True)
            if found is not None
        )
        checked = sum(path not in passed_over for path in read)
        return Result(sorted(findings, key=in_order), sorted(skipped), checked)

    def check_file(self, path: str) -> list[Outcome] | None:
        """What the file checks say of `path`; None if it is passed over, or no check reads it."""
        contexts = [context for context in self.by_file if context.reads(path)]
        if not contexts and not any(context.reads(path) for context in self.by_repository):
            return None
        outcomes: list[Outcome] = []
        for context in contexts:

            def check(source: Source, context: Context = context) -> list[Outcome]:
                return list(context.check.module.check_file(source, context))

            if (found := self.files.attempt(check, path)) is None:
                return None
            outcomes += _signed([found] if isinstance(found, Skipped) else found, context)
        return outcomes

    def check_repository(self, context: Context) -> list[Outcome]:
        outcomes: list[Outcome] = []
        context.skipped.clear()
        try:
            outcomes.extend(context.check.module.check_repository(context))
        except Refusal:
            raise
        except Exception as error:
            outcomes.append(skipped_for(".", error))
        return _signed([*outcomes, *context.skipped], context)

    def _check_whole_repository(self) -> tuple[list[Outcome], set[str]]:
        """What the repository checks say, and the files that turned out to be passed over."""
        outcomes = [
            each for context in self.by_repository for each in self.check_repository(context)
        ]
        return outcomes, self.files.passed_over

    def sift(self, outcomes: Iterable[Outcome]) -> list[Outcome]:
        """Drop what is not selected, is excluded or is suppressed."""
        contexts = {each.check.id: each for each in (*self.by_file, *self.by_repository)}
        kept: list[Outcome] = []
        for outcome in outcomes:
            context = contexts[outcome.check]
            if isinstance(outcome, Skipped):
                if not context.is_excluded(outcome.path):
                    kept.append(outcome)
            elif outcome.rule in self.settings.rules and not context.is_excluded(
                outcome.place.path
            ):
                silencing = context.suppressions_at(outcome.place, outcome.rule)
                self.used_suppressions.update(each.place for each in silencing)
                if not silencing:
                    kept.append(outcome)
        return kept

    def _with_excerpt(self, finding: Finding) -> Finding:
        path, number, column = finding.place
        line = self.files.attempt(lambda source: source.line(number), path)
        if finding.excerpt or not isinstance(line, str):
            return finding
        start = max(0, min(column - _EXCERPT_WIDTH // 2, len(line) - _EXCERPT_WIDTH))
        end = start + _EXCERPT_WIDTH
        excerpt = "..." * (start > 0) + line[start:end] + "..." * (end < len(line))
        return finding._replace(excerpt=excerpt.strip())


def in_order(finding: Finding) -> tuple[Place, str, str, str]:
    return finding.place, finding.check, finding.rule, finding.message


def _signed(outcomes: Sequence[Outcome], context: Context) -> list[Outcome]:
    signed = [outcome._replace(check=context.check.id) for outcome in outcomes]
    return [
        each._replace(basis=context.files.first_hash(each.place.path))
        if isinstance(each, Finding) and each.edits
        else each
        for each in signed
    ]
