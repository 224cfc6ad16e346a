"""The command line and the table that the benchmarks share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from tools import GNU_TIME, JAVA, RELEASE_BINARY


def parser_for(
    description: str | None, suites: Collection[str], rounds: int, on_request: Collection[str] = ()
) -> ArgumentParser:
    """The suites in `on_request` run only when they are named."""
    parser = ArgumentParser(description=description)
    left_out = f" but {', '.join(on_request)}" if on_request else ""
    parser.add_argument(
        "suites",
        nargs="*",
        default=[suite for suite in suites if suite not in on_request],
        metavar="SUITE",
        help=f"{', '.join(suites)}; all{left_out} by default",
    )
    parser.add_argument("--jheft", type=Path, default=RELEASE_BINARY, help="the binary to time")
    parser.add_argument("--rounds", type=int, default=rounds, help=f"{rounds} by default")
    return parser


def parse_options(
    parser: ArgumentParser, suites: Collection[str], fewest_rounds: int = 1
) -> Namespace:
    options = parser.parse_args()
    if unknown := set(options.suites) - set(suites):
        parser.error(f"no suite is named {min(unknown)}; choose from {', '.join(suites)}")
    if options.rounds < fewest_rounds:
        parser.error(f"--rounds must be at least {fewest_rounds}")
    if not options.jheft.is_file():
        parser.error(f"{options.jheft} is missing; run cargo build --release")
    if not (GNU_TIME.exists() and JAVA.exists()):
        parser.error("the JDK or GNU time is missing; run scripts/fetch-tools")
    options.jheft = options.jheft.absolute()
    return options


def print_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for cells in [columns, ["---"] * len(columns), *rows]:
        print(f"| {' | '.join(cells)} |", flush=True)
