"""The shell commands of a script, a Dockerfile or a CI file, grouped by the machine they run on."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from nixl_checks.formats.dockerfile import Instruction, instructions
from nixl_checks.formats.kinds import kind_of
from nixl_checks.formats.shell import UNKNOWN, Command, Shell, Word, expand_all
from nixl_checks.formats.text import Source
from nixl_checks.model.finding import Place


class Step(NamedTuple):
    command: Command
    # In a Dockerfile: WORKDIR, and each (source, destination) copied from the build context so far.
    workdir: str = ""
    copies: tuple[tuple[str, str], ...] = ()


class Job(NamedTuple):
    """A script, a CI job, or a Dockerfile stage together with the stages that it is built on."""

    steps: tuple[Step, ...]
    images: tuple[Word, ...] = ()  # named by FROM and `COPY --from`
    downloads: tuple[Word, ...] = ()  # named by ADD


def read_jobs(source: Source) -> list[Job]:
    kind = kind_of(source.path, source.text)
    if kind == "dockerfile":
        return list(_stages(source))
    if kind == "yaml":
        from nixl_checks.formats.workflows import ci_jobs

        return [Job(tuple(map(Step, commands))) for commands in ci_jobs(source)]
    if kind == "shell":
        commands = Shell(source, {}).read(source.text, 1, len(source.lines)).commands
        return [Job(tuple(map(Step, commands)))]
    return []


class _Stage:
    def __init__(self, base: "_Stage | None") -> None:
        self.steps: list[Step] = list(base.steps) if base else []
        self.images: list[Word] = list(base.images) if base else []
        self.downloads: list[Word] = list(base.downloads) if base else []
        self.variables: dict[str, str] = dict(base.variables) if base else {}
        self.workdir: str = base.workdir if base else "/"
        self.copies: tuple[tuple[str, str], ...] = base.copies if base else ()
        self.is_base = False


def _stages(source: Source) -> Iterator[Job]:
    before_from = stage = _Stage(None)
    stages: list[_Stage] = []
    named: dict[str, _Stage] = {}
    for instruction in instructions(source):
        keyword = instruction.keyword
        if keyword == "RUN":
            stage.steps += _run(source, instruction, stage)
            continue
        variables = before_from.variables if keyword == "FROM" else stage.variables
        words = _words(source, instruction, variables)
        plain = [word for word in words if not word.text.startswith("--")]
        if keyword == "FROM" and plain:
            if base := named.get(plain[0].text.lower()):
                base.is_base = True
            stages.append(stage := _Stage(base))
            stage.images += [] if base else plain[:1]
            named.update((alias.text.lower(), stage) for alias in plain[2:3])
        elif keyword == "ENV" and words and "=" not in words[0].text:
            stage.variables[words[0].text] = " ".join(word.text for word in words[1:])
        elif keyword in ("ARG", "ENV"):
            for name, equals, value in (word.text.partition("=") for word in words):
                if equals or name in before_from.variables:
                    stage.variables[name] = value if equals else before_from.variables[name]
        elif keyword == "WORKDIR" and words:
            stage.workdir = posixpath.join(stage.workdir, words[0].text)
        elif keyword in ("COPY", "ADD") and plain:
            if origins := [word for word in words if word.text.startswith("--from=")]:
                stage.images.append(
                    origins[0]._replace(text=origins[0].text.removeprefix("--from="))
                )
            else:
                stage.downloads += [word for word in plain if "://" in word.text]
                destination = posixpath.join(stage.workdir, plain[-1].text)
                stage.copies += tuple((word.text, destination) for word in plain[:-1])
    for each in stages or [before_from]:
        if not each.is_base:
            yield Job(tuple(each.steps), tuple(each.images), tuple(each.downloads))


def _words(source: Source, instruction: Instruction, variables: Mapping[str, str]) -> list[Word]:
    try:
        texts = _json_form(instruction.joined) or shlex.split(instruction.joined[:20_000])
    except ValueError:
        texts = instruction.joined.split()

    def place(text: str) -> Place:
        return source.locate(text, instruction.line, instruction.last_line)

    return [Word(expand_all(text, variables), text, place(text)) for text in texts]


def _json_form(text: str) -> list[str]:
    try:
        words = json.loads(text) if text.startswith("[") else []
    except ValueError:
        return []
    return words if all(isinstance(word, str) for word in words) else []


def _run(source: Source, instruction: Instruction, stage: _Stage) -> list[Step]:
    flags = re.match(r"(?:\s|\\\n|--[^\s\\]+)*", instruction.arguments)
    assert flags
    text, line = instruction.arguments[flags.end() :], instruction.line + flags[0].count("\n")
    copies = stage.copies
    for mount in re.findall(r"--mount=(\S+)", flags[0]):
        keys = dict(re.findall(r"(\w+)=([^,]*)", expand_all(mount, stage.variables)))
        if keys.get("type", "bind") == "bind" and "from" not in keys:
            target = keys.get("target") or keys.get("dst") or UNKNOWN
            copies += (
                (
                    keys.get("source") or keys.get("src") or ".",
                    posixpath.join(stage.workdir, target),
                ),
            )
    if words := _json_form(text.replace("\\\n", "")):
        text = shlex.join(words)
    elif instruction.heredocs and re.fullmatch(
        r"(?:\S*sh(?: +-\w+)* +)?<<\S+(?: +\S*sh(?: +-\w+)*)?", text
    ):
        text, line = instruction.heredocs[0].text, instruction.heredocs[0].line
    else:
        text += "".join(f"\n{each.text}{each.name}" for each in instruction.heredocs)
    commands = Shell(source, stage.variables).read(text, line, instruction.last_line).commands
    return [Step(command, stage.workdir, copies) for command in commands]
