"""Time whole nixl-checks processes beside their peers, on a clone of ai-dynamo/nixl.

Run `make bench NIXL=PATH`. The clone is left untouched. Exits 1 if a target is missed.
"""

import argparse
import compileall
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import nixl_checks
from benchmarks.generate import generate

_SCRIPT = ["bash", ".github/workflows/copyright-check.sh"]
_STAGED = ["src/core/nixl_agent.cpp", "src/api/python/_api.py"]
_SIZES = (8_000, 5_000), (80_000, 50_000)


class Job(NamedTuple):
    folder: Path
    command: Sequence[str]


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
    times = [[measure(job).seconds for job in jobs] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def faster(work: str, ours: float, peer: float, target: int) -> Row:
    return Row(
        work, ours, peer, f"{peer / ours:.1f} times faster", f"{target}", peer / ours >= target
    )


def within(work: str, ours: float, other: float, target: int) -> Row:
    return Row(
        work,
        ours,
        other,
        f"{ours / other:.2f} times its time",
        f"at most {target}",
        ours / other <= target,
    )


def stage_edits(folder: Path, paths: Sequence[str]) -> None:
    """An ordinary commit, which passes: two edited files whose headers are up to date."""
    for path in paths:
        with open(folder / path, "a") as file:
            file.write("\n")
    measure(Job(folder, ["nixl-checks", "check", "--select", "spdx-header", "--fix", *paths]))
    subprocess.run(["git", "add", *paths], cwd=folder, check=True)


def beside_peers(nixl: Path) -> Iterator[Row]:
    check = ["nixl-checks", "check"]
    python = subprocess.check_output(["git", "ls-files", "*.py"], cwd=nixl, text=True).split()
    commands = (
        [*check, "--select", "spdx-header", "--preset", "nixl"],
        [*check, "--preset", "nixl"],
        [*check, "--select", "tensor-truthiness"],
    )
    peers = Job(nixl, _SCRIPT), Job(nixl, ["torchfix", *python])
    headers, everything, tensors, script, torchfix = medians(
        [*(Job(nixl, c) for c in commands), *peers], 3
    )
    yield faster("spdx-header, beside the copyright script", headers, script, 60)
    yield faster("All five checks, beside the copyright script", everything, script, 15)
    yield faster("tensor-truthiness, beside TorchFix", tensors, torchfix, 25)
    [history] = medians([Job(nixl, ["nixl-checks", "audit", "--history", "HEAD"])], 1)
    yield within("audit --history, beside the copyright script", history, script, 3)
    stage_edits(nixl, _STAGED)
    hooks = (
        [*check, *_STAGED],
        [*check, "--staged"],
        [*check, "--preset", "nixl", *_STAGED],
        ["check-merge-conflict", "--assume-in-merge", *_STAGED],
    )
    *ours, peer = medians([Job(nixl, command) for command in hooks], 21)
    for way, seconds in zip(("by name", "with --staged", "with the preset"), ours, strict=True):
        yield within(f"Two staged files {way}, beside check-merge-conflict", seconds, peer, 3)


def at_scale(nixl: Path, scratch: Path) -> Iterator[Row]:
    folders = [scratch / str(files) for files, _ in _SIZES]
    for folder, size in zip(folders, _SIZES, strict=True):
        generate(folder, *size)
    audits = [Job(folder, ["nixl-checks", "audit"]) for folder in folders]
    small, large = medians(audits, 3)
    yield within("audit of 80,000 files, beside 8,000", large, small, 10)
    memory = measure(audits[1]).megabytes
    yield Row(
        "The same audit's largest process", 0, 0, f"{memory:.0f} MB", "under 500", memory < 500
    )
    paths = ["src/p0/m0/f0.cpp", "src/p0/m0/f6.py"]
    stage_edits(folders[1], paths)
    for way, here, there in (
        ("by name", paths, _STAGED),
        ("with --staged", ["--staged"], ["--staged"]),
    ):
        jobs = (
            Job(folders[1], ["nixl-checks", "check", *here]),
            Job(nixl, ["nixl-checks", "check", *there]),
        )
        large, real = medians(jobs, 11)
        yield within(f"Two staged files of 80,000 {way}, beside NIXL", large, real, 2)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="a full clone of ai-dynamo/nixl")
    parser.add_argument("--rev", default="8770b655a", help="the commit to measure on")
    options = parser.parse_args()
    for program in "nixl-checks", "torchfix", "check-merge-conflict":
        if not shutil.which(program):
            sys.exit(f"{program} is not on PATH; `make bench` installs it")
    # pip compiles what it installs; an editable install needs the same start.
    compileall.compile_dir(Path(nixl_checks.__file__).parent, quiet=1)
    all_met = True
    print("| Work | Ours | The other | Ratio | Target |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        nixl = Path(name) / "nixl"
        for command in (
            ["clone", "-qs", "-n", str(options.clone), str(nixl)],
            ["-C", str(nixl), "checkout", "-q", options.rev],
        ):
            if subprocess.run(["git", *command]).returncode:
                sys.exit(f"{options.clone} is not a clone that holds {options.rev}")
        for rows in beside_peers(nixl), at_scale(nixl, Path(name)):
            for row in rows:
                times = " | ".join(
                    f"{seconds:.2f} s" if seconds else "" for seconds in (row.ours, row.other)
                )
                target = row.target + ("" if row.is_met else ": MISSED")
                print(f"| {row.work} | {times} | {row.ratio} | {target} |", flush=True)
                all_met = all_met and row.is_met
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
