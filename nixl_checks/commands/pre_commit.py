"""What pre-commit, or prek, is doing when it runs `check`."""

import os
from typing import NamedTuple

from nixl_checks.commands.options import Options
from nixl_checks.repo.git import Git


class Stage(NamedTuple):
    is_hook: bool = False
    is_committing: bool = False
    # The commit that is being pushed, and the one that the remote has.
    pushed: str | None = None
    pushed_over: str | None = None


def current_stage(git: Git, options: Options) -> Stage:
    def commit_in(variable: str) -> str | None:
        return git.find_commit(name) if (name := os.getenv(variable)) else None

    if options.since is not None or options.staged:  # the flags say what to judge
        return Stage()
    is_hook = bool(os.getenv("PRE_COMMIT"))
    pushed, pushed_over = commit_in("PRE_COMMIT_TO_REF"), commit_in("PRE_COMMIT_FROM_REF")
    is_committing = is_hook and bool(os.getenv("GIT_INDEX_FILE"))
    return Stage(is_hook, is_committing and not (pushed or options.rev), pushed, pushed_over)
