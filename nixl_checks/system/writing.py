"""The one place where files are written. Each is whole at every moment: old, or new."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from nixl_checks.model.errors import Refusal


def write_report(path: str, data: bytes) -> None:
    """Write a report that the user asked for by name."""
    if not (path.startswith(("/dev/std", "/dev/fd/")) or _is_special(path)):
        replace(path, data)
        return
    try:
        with open(path, "wb") as stream:
            stream.write(data)
    except OSError as error:
        raise Refusal(f"cannot write {path}: {error.strerror}") from error


def replace(path: str, data: bytes) -> None:
    """A symlink here may be the checked repository's, so it is replaced and not followed."""
    try:
        with file_beside(os.fsencode(os.path.abspath(path)), data, _new_file_mode()) as temporary:
            os.replace(temporary, path)
    except OSError as error:
        raise Refusal(f"cannot write {path}: {error.strerror}") from error


def create(path: str, data: bytes) -> None:
    """Write a new file. Whatever already has that name, even a broken symlink, is left alone."""
    try:
        with file_beside(os.fsencode(path), data, _new_file_mode()) as temporary:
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
def file_beside(target: bytes, data: bytes, mode: int) -> Iterator[bytes]:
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
