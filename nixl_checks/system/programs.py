"""Finds and starts other programs."""

import os
import subprocess
from functools import cache
from typing import Any


@cache
def find_program(name: str) -> str | None:
    """Search PATH, except its relative entries, which would point into the checked repository."""
    # Not shutil.which: its import is dear, and on Windows it searches the working folder first.
    for folder in filter(os.path.isabs, os.get_exec_path()):
        for path in os.path.join(folder, name), os.path.join(folder, f"{name}.exe"):
            if os.access(path, os.X_OK) and os.path.isfile(path):
                return path
    return None


def run_on(data: bytes, command: list[str], **options: Any) -> subprocess.CompletedProcess[bytes]:
    """Run `command` with `data` as its standard input."""
    if not hasattr(os, "memfd_create"):
        return subprocess.run(command, input=data, **options)
    # A shell reads a pipe one byte at a time, and a file in blocks.
    with open(os.memfd_create("input"), "w+b") as file:
        file.write(data)
        file.seek(0)
        return subprocess.run(command, stdin=file, **options)
