"""The commits of a range, with their messages."""

from typing import NamedTuple

from nixl_checks.repo.git import Git, to_text


class RangeCommit(NamedTuple):
    oid: str
    parents: tuple[str, ...]
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def commits_between(git: Git, base: str, tip: str) -> list[RangeCommit]:
    """What `tip` has and `base` lacks, each commit before its parents."""
    options = "--topo-order", "--no-commit-header", "--encoding=UTF-8", "--format=%H %P%n%B%x00"
    records = to_text(git.run("rev-list", *options, tip, f"^{base}", "--")).split("\0")[:-1]
    commits = []
    for record in records:
        ids, _, message = record.lstrip("\n").partition("\n")
        oid, *parents = ids.split()
        commits.append(RangeCommit(oid, tuple(parents), message))
    return commits
