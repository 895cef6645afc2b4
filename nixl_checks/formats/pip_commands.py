"""Reads `pip`, `python -m pip` and `uv pip` commands."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nixl_checks.formats.jobs import read_jobs
from nixl_checks.formats.requirements import (
    Item,
    Problem,
    Reference,
    read_requirement,
    unresolved,
)
from nixl_checks.formats.steps import UNKNOWN, Step, Word, whole_jobs
from nixl_checks.formats.text import Source

_TAKES_A_VALUE = frozenset(
    [
        "-C",
        "-P",
        "-b",
        "-c",
        "-e",
        "-f",
        "-i",
        "-p",
        "-r",
        "-t",
        "--abi",
        "--build-constraint",
        "--build-constraints",
        "--cache-dir",
        "--cert",
        "--client-cert",
        "--color",
        "--config-file",
        "--config-setting",
        "--config-settings",
        "--constraint",
        "--constraints",
        "--default-index",
        "--default-timeout",
        "--directory",
        "--editable",
        "--exclude-newer",
        "--exists-action",
        "--extra",
        "--extra-index-url",
        "--find-links",
        "--global-option",
        "--group",
        "--implementation",
        "--index",
        "--index-strategy",
        "--index-url",
        "--install-option",
        "--keyring-provider",
        "--link-mode",
        "--log",
        "--no-binary",
        "--no-build-isolation-package",
        "--only-binary",
        "--override",
        "--overrides",
        "--platform",
        "--prefix",
        "--prerelease",
        "--progress-bar",
        "--project",
        "--proxy",
        "--python",
        "--python-platform",
        "--python-version",
        "--refresh-package",
        "--reinstall-package",
        "--report",
        "--requirement",
        "--requirements",
        "--resolution",
        "--resume-retries",
        "--retries",
        "--root",
        "--root-user-action",
        "--src",
        "--target",
        "--timeout",
        "--torch-backend",
        "--trusted-host",
        "--upgrade-package",
        "--upgrade-strategy",
        "--use-deprecated",
        "--use-feature",
    ]
)
_PIP = r"(?:.*/)?pip[\d.\0]*(?:\.exe)?"


class PipCall(NamedTuple):
    step: Step
    items: tuple[Item, ...]
    flags: frozenset[str]  # those without a value
    is_uninstall: bool
    is_uv: bool


def read_pip_calls(source: Source) -> list[list[PipCall]]:
    """The pip calls of each job, in order."""
    jobs = (
        [call for step in steps if (call := pip_call(step))]
        for steps in whole_jobs(read_jobs(source))
    )
    return [calls for calls in jobs if calls]


def is_python(word: Word) -> bool:
    named = re.fullmatch(r"(?:.*/)?(?:python|py)[\d.\0t]*(?:\.exe)?", word.text)
    return bool(named or (word.text.endswith(UNKNOWN) and re.search("(?i)py", word.written)))


def pip_call(step: Step) -> PipCall | None:
    words = step.command.unwrapped()
    texts = [word.text for word in words[:8]]
    start = next((n for n, text in enumerate(texts) if re.fullmatch(_PIP, text)), None)
    is_uv = (
        any(re.fullmatch(r"(?:.*/)?uv", text) for text in texts[:start])
        and "run" not in texts[:start]
    )
    if start is None and texts[:1] == [UNKNOWN] and "PIP" in words[0].written.upper():
        start = 0
    if start is None or (
        start
        and not (
            is_uv or texts[start - 1] == "-m" or ("run" in texts[1:2] and texts[0] != "docker")
        )
    ):
        return None
    options = list(_options(words[start + 1 :]))
    verb = next((word for name, word in options if not name and word), None)
    flags = frozenset(name for name, word in options if word is None)
    if not verb or verb.text not in ("install", "uninstall", "sync") or "--dry-run" in flags:
        return None
    environment = step.command.environment
    for path in environment.get("UV_CONSTRAINT" if is_uv else "PIP_CONSTRAINT", "").split():
        options.append(("-c", Word(path, path.replace(UNKNOWN, "$..."), verb.place)))
    if verb.text == "sync" or environment.get("PIP_NO_DEPS", "0").lower() in ("1", "true", "yes"):
        flags |= {"--no-deps"}
    positional = "-r" if verb.text == "sync" else ""
    items = (_item(name or positional, word) for name, word in options if word and word is not verb)
    return PipCall(
        step, tuple(item for item in items if item), flags, verb.text == "uninstall", is_uv
    )


def _options(words: Sequence[Word]) -> Iterator[tuple[str, Word | None]]:
    """Each option with its value, and each other argument under the name ""."""
    rest = iter(words)
    for word in rest:
        if word.text.startswith("--"):
            name, equals, value = word.text.partition("=")
            if equals:
                yield name, word._replace(text=value)
            else:
                yield name, next(rest, None) if name in _TAKES_A_VALUE else None
        elif word.text.startswith("-"):
            for index, letter in enumerate(word.text[1:], 2):  # as in `-qUr file`
                if f"-{letter}" in _TAKES_A_VALUE:
                    value = word.text[index:]
                    yield f"-{letter}", word._replace(text=value) if value else next(rest, None)
                    break
                yield f"-{letter}", None
        elif word.text:
            yield "", word


def _item(option: str, word: Word) -> Item | None:
    text, written, place = word
    if option in ("", "-e", "--editable"):
        if not word.is_known:
            return unresolved(text, written, place)
        item = read_requirement(text, place)
        # It may be the value of an option that is not listed here.
        return item._replace(is_mistake=False) if isinstance(item, Problem) else item
    if option in ("-r", "--requirement", "--requirements"):
        reference = Reference("requirements", text, place)
    elif option in ("-c", "--constraint", "--constraints", "--override", "--overrides"):
        reference = Reference("constraints", text, place)
    elif option == "--group":
        reference = Reference("group", text, place)
    else:
        return None
    return reference if word.is_known else unresolved("", written, place)
