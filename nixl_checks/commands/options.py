"""What the command line asked for. An option that a command does not offer keeps its default."""

from collections.abc import Sequence


class Options:
    # Every command that opens a repository
    folder: str | None = None
    config: str | None = None
    preset: str | None = None
    # What is read, and which checks run
    rev: str | None = None
    staged: bool = False
    select: list[str] | None = None
    ignore: list[str] | None = None
    # Reports
    format: str = "text"
    output: str | None = None
    report: list[tuple[str, str]] | None = None  # format, file
    strict: bool = False
    # check
    paths: Sequence[str] = ()
    since: str | None = None
    new: bool | None = None
    no_baseline: bool = False
    fix: bool = False
    diff: bool = False
    # audit
    targets: Sequence[str] = ()
    history: str | None = None
    html: str | None = None
    # baseline
    prune: bool = False
    # init
    hooks: bool = False
    # bump
    component: str = ""
    version: str = ""
    group: str = ""
    # explain
    id: str | None = None
