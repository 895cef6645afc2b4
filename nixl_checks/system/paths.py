"""Turns the platform's paths into git's."""

import os


def path_from(root: str, location: str) -> str | None:
    """The way from `root` to `location` with forward slashes; None if it lies outside."""
    try:
        parts = os.path.relpath(location, root).split(os.path.sep)
    except ValueError:  # on another drive
        return None
    return None if parts[0] == ".." else "/".join(parts)
