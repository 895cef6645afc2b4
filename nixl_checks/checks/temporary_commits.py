"""Commits that say they must not be merged, and that nothing has reverted."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nixl_checks.facts.view import Context
from nixl_checks.model.finding import Finding, Outcome, Place, Skipped
from nixl_checks.repo.git import Diff, Git, to_text

_IN_SUBJECT = r"""(?x)
    ^(?:fixup|squash|amend)!
  | (?:^|(?<=[]:)]\ ))TEMP(?![\w/=.-])  |  (?i:^temp:|\[temp\])  |  (?<![\w$%/-])TEMP:
  | (?i:\b(?:do[ _-]not|don'?t)[ _-]merge\b(?!\ +(?!this\b|yet\b|me\b|until\b)[a-z]))
"""
_ANYWHERE = r"""(?xm)
    \bDO[ _-]NOT[ _-]MERGE\b  |  ^TEMP:  |  (?i:^do\ not\ merge(?:\ this)?(?:\ yet)?\W*$)
  | (?i:\brevert(?:ed)?\s+(?:(?:this|it|me)\s+(?:commit\s+|change\s+)?)?before\s+merg(?:ing|e)\b)
"""


class _Commit(NamedTuple):
    oid: str
    parents: list[str]
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def reads(path: str) -> bool:
    return False


def check_repository(context: Context) -> Iterator[Outcome]:
    if not context.scope.commits:
        yield Skipped(".", "there is no range of commits; pass --since REF, or run it on a push")
        return
    git = context.snapshot.git
    commits = _commits(git, *context.scope.commits)
    undone: set[str] = set()
    # Newest first, so that a revert that was itself reverted undoes nothing.
    for index, commit in enumerate(commits):
        if commit.oid in undone:
            continue
        if reverted := _reverted_by(commit, commits[index + 1 :]):
            undone.update(each.oid for each in reverted)
        elif mark := _mark(commit):
            diff = _diff(git, commit)
            inverse = {path: (new, old) for path, (old, new) in diff.items()}
            later = (each for each in commits[:index] if each.oid not in undone)
            if not diff or all(_diff(git, each) != inverse for each in later):
                path = next((path for path in diff if not context.is_excluded(path)), ".")
                yield Finding(
                    "temporary-commit",
                    Place(path, 1),
                    f"commit {commit.oid[:9]} ({commit.subject[:80]}) is marked `{mark}` "
                    "and has not been reverted",
                    f"drop or squash it with `git rebase -i`, or run `git revert {commit.oid[:9]}`",
                    subject=commit.subject,
                    excerpt=commit.subject[:160],
                )


def _commits(git: Git, base: str, tip: str) -> list[_Commit]:
    options = "--topo-order", "--no-commit-header", "--encoding=UTF-8", "--format=%H %P%n%B%x00"
    records = to_text(git.run("rev-list", *options, tip, f"^{base}", "--")).split("\0")[:-1]
    parts = (record.lstrip("\n").partition("\n") for record in records)
    return [_Commit(ids.split()[0], ids.split()[1:], message) for ids, _, message in parts]


def _mark(commit: _Commit) -> str:
    # A revert quotes the subject of what it undoes.
    if commit.subject.startswith(('Revert "', "Merge ")):
        return ""
    match = re.search(_IN_SUBJECT, commit.subject) or re.search(_ANYWHERE, commit.message)
    return " ".join(match[0].split()) if match else ""


def _reverted_by(commit: _Commit, earlier: list[_Commit]) -> list[_Commit]:
    ids = tuple(re.findall(r"(?i)\breverts? (?:commit )?([0-9a-f]{7,64})\b", commit.message))
    by_id = [each for each in earlier if each.oid.startswith(ids)] if ids else []
    if by_id or not commit.subject.startswith("Revert "):
        return by_id
    # A rebase changes the id that the revert names, but not the subject.
    return [each for each in earlier if commit.subject == f'Revert "{each.subject}"'][:1]


def _diff(git: Git, commit: _Commit) -> Diff:
    return git.diff(commit.parents[0] if commit.parents else git.empty_tree, commit.oid)
