"""The options that several commands share."""

import os
from argparse import ArgumentParser, Namespace

from nixl_checks.facts.files import Files
from nixl_checks.model.errors import Refusal
from nixl_checks.repo.git import Git, to_text
from nixl_checks.repo.pending import Index, WorkingTree
from nixl_checks.repo.snapshot import CommitSnapshot, Snapshot
from nixl_checks.report import FORMATS
from nixl_checks.settings.loading import Flags, Settings, load


def add_repository_options(parser: ArgumentParser) -> None:
    parser.add_argument("-C", dest="folder", metavar="DIR", help="run as if started in DIR")
    parser.add_argument("--config", metavar="FILE", help="read the settings from FILE")
    parser.add_argument("--preset", metavar="NAME", help="start from a bundled policy: nixl")
    parser.set_defaults(select=[], ignore=[], rev=None, staged=False)


def add_revision_option(parser: ArgumentParser) -> None:
    parser.add_argument("--rev", help="read this commit, not the working tree")


def add_run_options(parser: ArgumentParser) -> None:
    for flag, verb in ("--select", "run only"), ("--ignore", "leave out"):
        parser.add_argument(
            flag, action="extend", type=_ids, metavar="ID,ID", help=f"{verb} these checks or rules"
        )
    parser.add_argument("--strict", action="store_true", help="treat anything skipped as an error")
    add_output_options(parser, FORMATS)


def add_output_options(parser: ArgumentParser, formats: tuple[str, ...]) -> None:
    parser.add_argument("--format", choices=formats, default="text", help="default: text")
    parser.add_argument("--output", metavar="FILE", help="write the report to FILE")


def enter_folder(options: Namespace) -> None:
    try:
        os.chdir(options.folder or ".")
    except OSError as error:
        raise Refusal(f"cannot enter {options.folder}: {error.strerror}") from error


def open_repository(options: Namespace) -> tuple[Files, Settings]:
    enter_folder(options)
    return read_snapshot(Git(), options)


def read_snapshot(git: Git, options: Namespace) -> tuple[Files, Settings]:
    snapshot: Snapshot
    if options.rev is not None:
        snapshot = CommitSnapshot(git, git.commit(options.rev))
    else:
        snapshot = Index(git) if options.staged else WorkingTree(git)
    files = Files(snapshot)
    return files, load(files, Flags(options.select, options.ignore, options.config, options.preset))


def repository_path(git: Git, argument: str) -> str:
    """A path from the command line, as a path from the repository's root."""
    if not argument:
        raise Refusal("an empty path was given")
    location = os.path.abspath(os.path.join("." if git.has_work_tree else git.root, argument))
    path = os.path.relpath(location, git.root)
    if path.split("/")[0] == "..":  # perhaps only through a symlink above the root
        folder, name = os.path.split(location)
        real = os.path.realpath(location if os.path.isdir(location) else folder)
        path = os.path.relpath(
            real if os.path.isdir(location) else os.path.join(real, name), git.root
        )
    if path.split("/")[0] == "..":
        raise Refusal(f"{argument} is outside the repository {git.root}")
    return to_text(os.fsencode(path))


def _ids(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()] or [text]
