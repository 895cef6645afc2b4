"""Runs work in forked children: to use other cores, or to survive a crash in native code."""

import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TypeVar

Item = TypeVar("Item")
T = TypeVar("T")
Progress = Callable[[int, int], None]  # done, total

# Work is sampled for a moment, and shared out only if what is left would take a good deal longer.
_SAMPLE_SECONDS = 0.03
_WORTH_SHARING_SECONDS = 0.2
_MOST_PROCESSES = 8


class ChildFailed(Exception):
    """The child crashed, raised or ran out of time."""


def shared_map(
    work: Callable[[Item], T], items: Sequence[Item], progress: Progress | None = None
) -> list[T]:
    """`[work(item) for item in items]`. A child's side effects are lost, so `work` needs none."""
    results: dict[int, T] = {}

    def here(indexes: Sequence[int], weight: int = 1) -> Iterator[int]:
        before = len(results)
        for count, index in enumerate(indexes, 1):
            results[index] = work(items[index])
            if progress:
                progress(min(before + count * weight, len(items)), len(items))
            yield count

    started, processes = time.monotonic(), min(_cores(), _MOST_PROCESSES)
    for done in here(range(len(items))):
        spent = time.monotonic() - started
        left = spent / done * (len(items) - done)
        if processes > 1 and spent > _SAMPLE_SECONDS and left > _WORTH_SHARING_SECONDS:
            break
    mine, *shares = (range(len(results) + n, len(items), processes) for n in range(processes))
    with ExitStack() as stack:

        def start(share: range) -> Callable[[], list[T]]:
            return stack.enter_context(_child(lambda: [work(items[index]) for index in share]))

        children = [(share, start(share)) for share in shares if share]
        list(here(mine, processes))
        for share, answer in children:
            try:
                results.update(zip(share, answer(), strict=True))
            except ChildFailed:
                list(here(share))  # so that the error surfaces here
    return [results[index] for index in range(len(items))]


@contextmanager
def meanwhile(work: Callable[[], T], is_worthwhile: bool) -> Iterator[Callable[[], T]]:
    """Gives a function that returns `work()`, which may have been started on another core."""
    if not is_worthwhile or _cores() == 1:
        yield work
        return
    with _child(work) as answer:

        def answer_or_work() -> T:
            try:
                return answer()
            except ChildFailed:
                return work()  # so that the error surfaces here

        yield answer_or_work


def isolated(work: Callable[[], T], seconds: int) -> T:
    """`work()` in a child that may crash or hang. Raises ChildFailed if it does."""

    def limited() -> T:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(seconds)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        return work()

    with _child(limited) as answer:
        return answer()


@contextmanager
def _child(work: Callable[[], T]) -> Iterator[Callable[[], T]]:
    import pickle

    reading, writing = os.pipe()
    if not (pid := os.fork()):
        try:
            os.close(reading)
            with open(writing, "wb") as output:
                output.write(pickle.dumps(work()))
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:

        def answer() -> T:
            try:
                value: T = pickle.load(pipe)
            except (EOFError, pickle.UnpicklingError) as error:
                raise ChildFailed from error
            return value

        try:
            yield answer
        finally:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
