"""The process pool behind `workers`, which is imported only when it will repay its start."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from itertools import pairwise
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
T = TypeVar("T")

# Each has a lock, which on macOS takes one of a process's 256 file descriptors.
_BATCHES = 96
# A sandbox may allow no semaphores or no more processes, and a worker may die as it starts.
_NO_POOL = OSError, ImportError, NotImplementedError, BrokenExecutor
# What a worker was started for. A forked one inherits it, and a spawned one gets it only once.
_work: Callable[[], Any]


class _Batches(Generic[Item, T]):
    """A batch belongs to the first process that takes its lock, so none waits for another."""

    def __init__(self, work: Callable[[Item], T], items: Sequence[Item]) -> None:
        self._work = work
        self._items = items
        self._locks = {batch: _context().Lock() for batch in _shrinking_ranges(len(items))}

    def take_turns(self, progress: Callable[[int], None] | None = None) -> dict[int, T]:
        """The results of the batches that this process gets, by the item's index."""
        results: dict[int, T] = {}
        for batch, lock in self._locks.items():
            for index in batch if lock.acquire(block=False) else ():
                results[index] = self._work(self._items[index])
                if progress:
                    progress(index + 1)
        return results

    def withdraw(self) -> None:
        """Leave the workers nothing more to take."""
        for lock in self._locks.values():
            lock.acquire(block=False)


def map_in_pool(
    work: Callable[[Item], T],
    items: Sequence[Item],
    workers: int,
    alongside: Callable[[], None],
    progress: Callable[[int], None],
) -> list[T]:
    """This process takes batches too, and does again what a worker fails."""
    done: dict[int, T] = {}
    with ExitStack() as stack:
        batches, shares = None, []
        with suppress(*_NO_POOL), _away_from_the_repository():
            batches = _Batches(work, items)
            pool = stack.enter_context(_pool(batches.take_turns, workers))
            stack.callback(batches.withdraw)
            shares = [pool.submit(_call) for _ in range(workers)]
        alongside()
        if batches:
            done.update(batches.take_turns(progress))
        for share in shares:
            if not share.exception():
                done.update(share.result())
    # What is left is done here, so that its error surfaces.
    results = [done[index] if index in done else work(item) for index, item in enumerate(items)]
    progress(len(items))
    return results


def _shrinking_ranges(count: int) -> list[range]:
    """The last are the smallest, so that all processes finish at about the same time."""
    left = [count * step**2 // _BATCHES**2 for step in range(_BATCHES, -1, -1)]
    return [range(count - more, count - less) for more, less in pairwise(left) if more > less]


def call_in_child(work: Callable[[], T]) -> T:
    with _away_from_the_repository(), _pool(work, 1) as pool:
        result: T = pool.submit(_call).result()
        return result


def _pool(work: Callable[[], Any], workers: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(workers, _context(), _start_worker, (work,))


def _context() -> multiprocessing.context.BaseContext:
    return multiprocessing.get_context("fork" if hasattr(os, "fork") else "spawn")


@contextmanager
def _away_from_the_repository() -> Iterator[None]:
    """A spawned Python imports from its working folder, where a `pickle.py` may be tracked."""
    folder = os.getcwd()
    os.chdir(os.path.dirname(os.path.dirname(__file__)))
    try:
        yield
    finally:
        os.chdir(folder)


def _start_worker(work: Callable[[], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call() -> Any:
    return _work()
