"""Finds the programs that this package starts."""

import os
from functools import cache


@cache
def find_program(name: str) -> str | None:
    """Search PATH, except its relative entries, which would point into the checked repository."""
    # Not shutil.which: its import is dear, and on Windows it searches the working folder first.
    for folder in filter(os.path.isabs, os.get_exec_path()):
        for path in os.path.join(folder, name), os.path.join(folder, f"{name}.exe"):
            if os.access(path, os.X_OK) and os.path.isfile(path):
                return path
    return None
