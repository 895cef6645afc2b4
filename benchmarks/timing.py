"""Times whole processes, and words the result as a row of the table."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Job(NamedTuple):
    folder: Path
    command: Sequence[str]
    # A long job averages out the machine's busy moments; a short one beside it needs more runs.
    runs_per_round: int = 1


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class Row(NamedTuple):
    work: str
    ours: float
    other: float
    ratio: str
    target: str
    is_met: bool


def measure(job: Job) -> Cost:
    started = time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            job.command, cwd=job.folder, stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        said = errors.read()
        if process.returncode not in (0, 1) or b"Traceback" in said:
            sys.exit(f"{' '.join(job.command[:4])} failed: {said.decode(errors='replace')[-500:]}")
    return Cost(seconds, usage.ru_maxrss / (1024 * 1024 if sys.platform == "darwin" else 1024))


def medians(jobs: Sequence[Job], rounds: int) -> list[float]:
    """The jobs take turns, so that a busy moment on the machine costs each of them alike."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for job, seconds in zip(jobs, times, strict=True):
            seconds += (measure(job).seconds for _ in range(job.runs_per_round))
    return [statistics.median(seconds) for seconds in times]


def faster(work: str, ours: float, peer: float, target: float) -> Row:
    return Row(
        work, ours, peer, f"{peer / ours:.1f} times faster", f"{target}", peer / ours >= target
    )


def within(work: str, ours: float, other: float, target: float) -> Row:
    return Row(
        work,
        ours,
        other,
        f"{ours / other:.2f} times its time",
        f"at most {target}",
        ours / other <= target,
    )
