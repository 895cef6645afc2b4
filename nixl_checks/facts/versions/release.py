"""A version with its build and train, and how two of them compare."""

import re
from typing import NamedTuple

from nixl_checks.model.errors import Refusal

_WRITTEN = (
    r"v?(?P<version>\d+(?:\.\d+)*(?:\.x)?)(?:-(?P<build>\d{6}))?(?:[-_](?P<train>\d\d\.\d\d))?"
)


class Release(NamedTuple):
    version: str  # as written, or "" where a variable hides it
    build: str = ""
    train: str = ""

    def __str__(self) -> str:
        return "-".join(filter(None, self))

    @property
    def numbers(self) -> tuple[int, ...]:
        """`1.22.x` is (1, 22): a branch, or a short version, stands for each of its patches."""
        return tuple(int(number[:18]) for number in re.findall(r"\d+", self.version))

    @property
    def order(self) -> tuple[tuple[int, ...], str, str]:
        return self.numbers, self.train, self.build

    def same_version(self, other: "Release") -> bool:
        return all(a == b for a, b in zip(self.numbers, other.numbers, strict=False))

    def agrees_with(self, other: "Release") -> bool:
        parts = (self.build, other.build), (self.train, other.train)
        return self.same_version(other) and all(a == b for a, b in parts if a and b)

    def is_above(self, other: "Release") -> bool:
        shared = min(len(self.numbers), len(other.numbers))
        return self.numbers[:shared] > other.numbers[:shared]


def parse_release(text: str) -> Release:
    if not (match := re.fullmatch(_WRITTEN, text, re.ASCII)):
        raise Refusal(
            f"'{text}' is not a version; write it like 1.22.0, 1.22.x or 3.5.0-082000-26.07"
        )
    return Release(match["version"], match["build"] or "", match["train"] or "")
