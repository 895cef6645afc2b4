"""The process pool behind `workers`, which is imported only when it will repay its start."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar

Item = TypeVar("Item")
T = TypeVar("T")

_BATCHES_FOR_EACH_PROCESS = 24
_LARGEST_BATCH = 200
_BATCHES_AHEAD = 3  # for each worker, so that it never waits for this busy process
# What a worker was started for. A forked one inherits it, and a spawned one gets it only once.
_work: Callable[..., Any]


def map_in_pool(
    work: Callable[[Item], T],
    items: Sequence[Item],
    workers: int,
    alongside: Callable[[], None],
    progress: Callable[[int], None],
) -> list[T]:
    """This process takes batches too, and does again any that a worker fails."""
    size = min(len(items) // (_BATCHES_FOR_EACH_PROCESS * (workers + 1)) + 1, _LARGEST_BATCH)
    starts = range(0, len(items), size)
    waiting = deque(starts)
    done: dict[int, list[T]] = {}

    def take() -> int | None:
        with suppress(IndexError):
            return waiting.popleft()
        return None

    def work_here(start: int) -> None:
        done[start] = [work(item) for item in items[start : start + size]]
        progress(min(len(done) * size, len(items)))

    def hand_out(pool: ProcessPoolExecutor) -> None:
        def keep(start: int, future: "Future[list[T]]") -> None:
            if not future.exception():
                done[start] = future.result()
                hand_out(pool)

        if (start := take()) is not None:
            with suppress(BrokenExecutor, RuntimeError):  # it broke, or is shutting down
                future = pool.submit(_work_on, items[start : start + size])
                future.add_done_callback(lambda future: keep(start, future))

    with ExitStack() as stack:
        # A sandbox may allow no semaphores or no more processes.
        with suppress(OSError, NotImplementedError), _away_from_the_repository():
            pool = stack.enter_context(_pool(work, workers))
            for _ in range(workers * _BATCHES_AHEAD):
                hand_out(pool)
        stack.callback(waiting.clear)
        alongside()
        while (start := take()) is not None:
            work_here(start)
    for start in starts:
        if start not in done:
            work_here(start)  # so that an error surfaces here
    progress(len(items))
    return [result for start in starts for result in done[start]]


def call_in_child(work: Callable[[], T]) -> T:
    with _away_from_the_repository(), _pool(work, 1) as pool:
        result: T = pool.submit(_call).result()
        return result


def _pool(work: Callable[..., Any], workers: int) -> ProcessPoolExecutor:
    context = multiprocessing.get_context("fork" if hasattr(os, "fork") else "spawn")
    return ProcessPoolExecutor(workers, context, _start_worker, (work,))


@contextmanager
def _away_from_the_repository() -> Iterator[None]:
    """A spawned Python imports from its working folder, where a `pickle.py` may be tracked."""
    folder = os.getcwd()
    os.chdir(os.path.dirname(os.path.dirname(__file__)))
    try:
        yield
    finally:
        os.chdir(folder)


def _start_worker(work: Callable[..., Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work_on(batch: Sequence[Any]) -> list[Any]:
    return [_work(item) for item in batch]


def _call() -> Any:
    return _work()
