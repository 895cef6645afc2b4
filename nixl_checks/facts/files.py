"""The one place where a snapshot's files are read, decoded and parsed, each version once."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from nixl_checks.formats.text import Source, decode, is_binary
from nixl_checks.model.errors import Refusal, Unjudgeable
from nixl_checks.model.finding import Skipped
from nixl_checks.repo.snapshot import Snapshot
from nixl_checks.system.limits import MAX_FILE_BYTES, TOO_DEEP, TOO_LARGE, OutOfTime, time_limit

T = TypeVar("T")
_KEPT_CHARACTERS = 16 * 1024 * 1024


class Files:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.passed_over: set[str] = set()
        self._sources: dict[tuple[str, str | None], Source | None] = {}
        self._kept = 0
        self._first_hashes: dict[tuple[str, str | None], int] = {}
        self._facts: dict[Hashable, Any] = {}

    def source(self, path: str) -> Source | None:
        """None for a file that is passed over: binary, linked or gone. May raise Unjudgeable."""
        key = path, self.snapshot.version(path)
        if key not in self._sources:
            if self._kept > _KEPT_CHARACTERS:
                self._sources, self._kept = {}, 0
            data = self.snapshot.read(path)
            if data and len(data) > MAX_FILE_BYTES and not is_binary(data):
                raise Unjudgeable(TOO_LARGE)
            source = self._sources[key] = None if data is None else decode(path, data)
            if source:
                self._kept += len(source.text)
                self._first_hashes.setdefault(key, hash(source.data))
            else:
                self.passed_over.add(path)
        return self._sources[key]

    def first_hash(self, path: str) -> int | None:
        """The hash of a file's bytes as this process first read them."""
        return self._first_hashes.get((path, self.snapshot.version(path)))

    def facts(self, reader: Callable[..., T], path: str, *args: Hashable) -> T | Skipped | None:
        """`reader(source, *args)`, kept by content; or why not; or None if it is passed over."""
        key = reader, path, self.snapshot.version(path), args
        if key not in self._facts:
            self._facts[key] = self.attempt(lambda source: reader(source, *args), path)
        facts: T | Skipped | None = self._facts[key]
        return facts

    def attempt(self, reader: Callable[[Source], T], path: str) -> T | Skipped | None:
        """`reader(source)`, where whatever goes wrong stays with this one file."""
        try:
            if not (source := self.source(path)):
                return None
            with time_limit():
                return reader(source)
        except OutOfTime as error:
            self.snapshot.git.close()  # an answer may be half read
            return Skipped(path, str(error))
        except Refusal:
            raise
        except Exception as error:
            return skipped_for(path, error)


def skipped_for(path: str, error: Exception) -> Skipped:
    if isinstance(error, Unjudgeable):
        return Skipped(path, str(error))
    if isinstance(error, RecursionError):
        return Skipped(path, TOO_DEEP)
    return Skipped(path, f"the check failed: {type(error).__name__}: {error}", failed=True)
