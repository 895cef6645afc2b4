"""The table of checks. A check's module is imported only when it runs.

Each module has `reads(path)`, which tells from a name whether the file can matter to it, and one of

    check_file(source, context)     if its verdict depends on one file's content
    check_repository(context)       if it depends on other files or on history

which yield findings and skipped files.
"""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Literal, NamedTuple

from nixl_checks.settings.schema import PATTERNS, REGEXES, STRINGS, Shape, TableOf


class Check(NamedTuple):
    id: str
    rules: tuple[str, ...]
    default: bool
    depends_on: Literal["file", "repository"]
    # The keys of its settings table, besides `exclude`.
    options: Mapping[str, Shape] = {}

    @property
    def module(self) -> ModuleType:
        return _module(self.id)


@cache
def _module(check: str) -> ModuleType:
    return import_module(f"{__name__}.{check.replace('-', '_')}")


_TABLE = (
    Check(
        "spdx-header",
        ("stale-year", "invalid-year", "missing-copyright", "missing-license"),
        default=True,
        depends_on="repository",
        options={
            "holders": STRINGS,
            "license": str,
            "require": PATTERNS,
            "renames-are-edits": bool,
            "template": str,
            "exact-form": bool,
            "window": int,
            "license-prefixes": STRINGS,
        },
    ),
    Check("merge-damage", ("conflict-marker", "broken-syntax"), default=True, depends_on="file"),
    Check(
        "tensor-truthiness",
        ("ambiguous-truth",),
        default=True,
        depends_on="file",
        options={"array-types": STRINGS},
    ),
    Check(
        "metapackage-pins",
        ("unpinned-backend",),
        default=True,
        depends_on="repository",
        options={
            "families": TableOf(
                {
                    "backends": STRINGS,
                    "extras": TableOf(STRINGS),
                    "companions": STRINGS,
                    "match": ("exact", "minor"),
                    "fixed-in": str,
                }
            )
        },
    ),
    Check(
        "version-drift",
        ("drift", "unmet-floor"),
        default=True,
        depends_on="repository",
        options={
            "components": STRINGS,
            "patterns": TableOf(REGEXES),
            "versions": TableOf(str),
            "image-tags": bool,
        },
    ),
    Check("pin-conflicts", ("unsatisfiable",), default=False, depends_on="repository"),
    Check(
        "build-fetches",
        ("git-wrap", "unhashed-wrap", "floating-latest", "unpinned-clone", "silenced-probe"),
        default=False,
        depends_on="file",
    ),
    Check("signal-exit", ("masked-signal",), default=False, depends_on="file"),
    Check("temporary-commits", ("temporary-commit",), default=False, depends_on="repository"),
)

CHECKS = {check.id: check for check in _TABLE}
CHECK_OF_RULE = {rule: check for check in _TABLE for rule in check.rules}
