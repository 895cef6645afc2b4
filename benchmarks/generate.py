"""Builds a large repository with a long history, the same on every run."""

import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

_FIRST_YEAR, _YEARS = 2020, 5
_FIRST_SECOND, _YEAR_SECONDS = 1_577_836_800 + 86_400, 365 * 86_400
_HEADER = (
    "{0} SPDX-FileCopyrightText: Copyright (c) {1} Example Corp. All rights reserved.\n"
    "{0} SPDX-License-Identifier: Apache-2.0\n\n"
)
_BODIES = {
    "cpp": "int add_{n}(int a, int b) {{\n    if (a > {n}) {{\n        return a + b;\n    }}\n"
    "    return b;\n}}\n",
    "py": "def add_{n}(a, b=None):\n    if b is not None:\n        return a + b\n"
    "    return {n}\n\n",
    "yaml": "key_{n}:\n  - name: item\n    size: {n}\n",
    "md": "Paragraph {n} says nothing that matters.\n\n",
}
# About the mix of a C++ and Python project.
_SUFFIXES = ["cpp"] * 6 + ["py"] * 2 + ["yaml", "md"]


def generate(folder: Path, files: int, commits: int) -> None:
    subprocess.run(["git", "init", "-q", "-b", "main", str(folder)], check=True)
    with subprocess.Popen(
        ["git", "fast-import", "--quiet"], cwd=folder, stdin=subprocess.PIPE
    ) as git:
        assert git.stdin
        git.stdin.writelines(part.encode() for part in _stream(files, commits))
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=folder, check=True)


def _stream(files: int, commits: int) -> Iterator[str]:
    """Files are added throughout history, so that dating them takes a walk to its very start."""
    chance = random.Random(0)
    for number in range(commits):
        second = _FIRST_SECOND + number * (_YEARS * _YEAR_SECONDS - 10 * 86_400) // commits
        year = _FIRST_YEAR + (second - _FIRST_SECOND + 3 * 86_400) // _YEAR_SECONDS
        yield f"commit refs/heads/main\ncommitter A <a@example.invalid> {second} +0000\ndata 2\nc\n"
        first, last = number * files // commits, (number + 1) * files // commits
        for index in {*range(first, last), chance.randrange(max(last, 1))}:
            suffix = _SUFFIXES[index % len(_SUFFIXES)]
            header = _HEADER.format("//" if suffix == "cpp" else "#", year) * (suffix != "md")
            text = header + "".join(_BODIES[suffix].format(n=number + n) for n in range(20))
            path = f"src/p{index // 2000}/m{index // 50}/f{index}.{suffix}"
            yield f"M 100644 inline {path}\ndata {len(text)}\n{text}\n"
