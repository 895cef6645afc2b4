"""`nixl-checks audit`."""

import os
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack

from nixl_checks.cli import options as shared
from nixl_checks.commands.audit import Audit, audit
from nixl_checks.facts.files import Files
from nixl_checks.model.errors import Refusal
from nixl_checks.repo.cloning import is_url, temporary_clone, without_credentials
from nixl_checks.repo.git import Git
from nixl_checks.report import deliver, exit_code, render, summary
from nixl_checks.report.progress import progress_bars


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("target", nargs="?", metavar="PATH | URL", help="default: this repository")
    parser.add_argument(
        "--history", metavar="RANGE", help="replay OLD..NEW, or all up to a revision"
    )
    parser.add_argument("--html", metavar="FILE", help="also write one self-contained page")
    shared.add_revision_option(parser)
    shared.add_run_options(parser)
    shared.add_repository_options(parser)


def run(options: Namespace) -> int:
    shared.enter_folder(options)
    target = options.target or Git().root
    with ExitStack() as clone:
        with progress_bars() as bar:
            if os.path.isdir(target):
                git = Git(target)
                name = os.path.basename(git.root)
            elif is_url(target):
                git = Git(clone.enter_context(temporary_clone(target, bar("Cloning"))))
                name = without_credentials(target)
            else:
                raise Refusal(f"{target} is neither a folder nor a git URL")
            folder = "."
            if git.has_work_tree:
                folder = shared.repository_path(git, os.path.realpath(target))
            elif options.rev is None:
                options.rev = "HEAD"
            files, settings = shared.read_snapshot(git, options)
            done = audit(name, files, settings, folder, options.history, bar)
        deliver(lambda colour: _report(done, files, options.format, colour), options.output)
    if options.html:
        from nixl_checks.report.html import page

        deliver(lambda colour: page(done), options.html)
    return exit_code(done.result, options.strict)


def _report(done: Audit, files: Files, form: str, colour: bool) -> str:
    if form == "json":
        return summary.as_json(done)
    return (
        summary.as_text(done, colour)
        if form == "text"
        else render(form, done.result, files, colour)
    )
