"""Bounds on what is read. Past one, a file is skipped with the reason."""

from nixl_checks.errors import Unjudgeable

MAX_FILE_BYTES = 5 * 1024 * 1024
MAX_NESTING = 200
# For work that this package does not control: a shell, libcst, a user's regular expression.
MAX_SECONDS = 10

TOO_LARGE = f"larger than the limit of {MAX_FILE_BYTES // 1024 // 1024} MiB"
TOO_DEEP = f"nested too deeply (the limit is {MAX_NESTING} levels)"


def require_depth(depth: int) -> None:
    if depth > MAX_NESTING:
        raise Unjudgeable(TOO_DEEP)
