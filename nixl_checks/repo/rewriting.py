"""Rewrites files of the working tree, each only if it still holds what was read."""

import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

from nixl_checks.model.errors import Refusal, Unjudgeable
from nixl_checks.model.finding import Rewrite
from nixl_checks.repo.git import Git
from nixl_checks.repo.pending import WorkingTree
from nixl_checks.system.writing import file_beside


class _NotWritten(Exception):
    """The message says why."""


def write_each(git: Git, rewrites: Mapping[str, Rewrite]) -> dict[str, str]:
    """Write every file that can be written, and return the reason for each of the others."""
    refused = {}
    for path, rewrite in rewrites.items():
        try:
            with _prepared(git, path, rewrite) as move:
                os.replace(*move)
        except _NotWritten as error:
            refused[path] = str(error)
    return refused


def write_all(git: Git, rewrites: Mapping[str, Rewrite]) -> None:
    """Write the files only if every one of them is ready to be put in place."""
    with ExitStack() as stack:
        moves = []
        for path, rewrite in rewrites.items():
            try:
                moves.append(stack.enter_context(_prepared(git, path, rewrite)))
            except _NotWritten as error:
                raise Refusal(f"nothing was changed, because of {path}: {error}") from error
        for move in moves:
            os.replace(*move)


@contextmanager
def _prepared(git: Git, path: str, rewrite: Rewrite) -> Iterator[tuple[bytes, bytes]]:
    """The new content in a file beside the old one, and the old one's place."""
    tree = WorkingTree(git)
    try:
        if not (target := tree.location(path)):
            raise _NotWritten("it is not a regular file in the working tree")
        status = os.stat(target)
        with file_beside(target, rewrite.after, stat.S_IMODE(status.st_mode)) as temporary:
            with suppress(PermissionError):
                os.chown(temporary, status.st_uid, status.st_gid)
            if tree.read(path) != rewrite.before:
                raise _NotWritten("the file in the working tree differs from what was checked")
            yield temporary, target
    except OSError as error:
        raise _NotWritten(error.strerror) from error
    except Unjudgeable as error:
        raise _NotWritten(str(error)) from error
