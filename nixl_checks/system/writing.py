"""The one place where files are written. Each is whole at every moment: old, or new."""

import os
import stat
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

from nixl_checks.model.errors import Refusal, Unjudgeable
from nixl_checks.model.finding import Rewrite
from nixl_checks.repo.git import Git
from nixl_checks.repo.pending import WorkingTree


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


def write_report(path: str, data: bytes) -> None:
    """Write a report that the user asked for by name."""
    try:
        if path.startswith(("/dev/std", "/dev/fd/")) or _is_special(path):
            with open(path, "wb") as stream:
                stream.write(data)
            return
        # A symlink here may be the checked repository's, so it is replaced and not followed.
        with _beside(os.fsencode(os.path.abspath(path)), data, _new_file_mode()) as temporary:
            os.replace(temporary, path)
    except OSError as error:
        raise Refusal(f"cannot write {path}: {error.strerror}") from error


def create(path: str, data: bytes) -> None:
    """Write a new file. Whatever already has that name, even a broken symlink, is left alone."""
    try:
        with _beside(os.fsencode(path), data, _new_file_mode()) as temporary:
            os.link(temporary, path)
    except OSError as error:
        raise Refusal(f"cannot create {path}: {error.strerror}") from error


def _is_special(path: str) -> bool:
    return os.path.lexists(path) and not (os.path.islink(path) or os.path.isfile(path))


def _new_file_mode() -> int:
    mask = os.umask(0)
    os.umask(mask)
    return 0o666 & ~mask


@contextmanager
def _prepared(git: Git, path: str, rewrite: Rewrite) -> Iterator[tuple[bytes, bytes]]:
    """The new content in a file beside the old one, and the old one's place."""
    tree = WorkingTree(git)
    try:
        if not (target := tree.location(path)):
            raise _NotWritten("it is not a regular file in the working tree")
        status = os.stat(target)
        with _beside(target, rewrite.after, stat.S_IMODE(status.st_mode)) as temporary:
            with suppress(PermissionError):
                os.chown(temporary, status.st_uid, status.st_gid)
            if tree.read(path) != rewrite.before:
                raise _NotWritten("the file in the working tree differs from what was checked")
            yield temporary, target
    except OSError as error:
        raise _NotWritten(error.strerror) from error
    except Unjudgeable as error:
        raise _NotWritten(str(error)) from error


@contextmanager
def _beside(target: bytes, data: bytes, mode: int) -> Iterator[bytes]:
    handle, temporary = tempfile.mkstemp(prefix=b".nixl-checks-", dir=os.path.dirname(target))
    try:
        with open(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fchmod(handle, mode)
            os.fsync(handle)
        yield temporary
    finally:
        with suppress(FileNotFoundError):
            os.unlink(temporary)
