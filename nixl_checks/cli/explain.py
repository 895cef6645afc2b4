"""`nixl-checks explain`."""

from argparse import ArgumentParser, Namespace

from nixl_checks.report import manual
from nixl_checks.report.terminal import emit


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "id", nargs="?", metavar="ID", help="a check or a rule; none lists them all"
    )


def run(options: Namespace) -> int:
    emit(manual.overview() if options.id is None else manual.explanation(options.id))
    return 0
