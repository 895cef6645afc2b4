"""Finds the programs that this package starts."""

import os
from functools import cache


@cache
def find_program(name: str) -> str | None:
    """Search PATH, except its relative entries, which would point into the checked repository."""
    import shutil

    # Folder by folder, because on Windows a bare name is first sought in the working folder.
    suffixes = "", ".exe"
    folders = filter(os.path.isabs, os.get_exec_path())
    found = (
        shutil.which(os.path.join(folder, name + end)) for folder in folders for end in suffixes
    )
    return next(filter(None, found), None)
