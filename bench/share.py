#!/usr/bin/env python3
"""Time scrub and export, and print a Markdown table. Exits with 1 if a target is missed."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import parse_options, parser_for, print_table
from live import Row
from recordings import recording
from run import Cost, median_cost, run_once, warm_cache
from tools import JFR, REPOSITORY

COLUMNS = ["Job", "s / MiB", "Comparison", "Target", "Result"]
MIN_SCRUB_SPEEDUP = 10
MIN_EVENTS_PER_SECOND = 2_000_000
FLEETS = (100, 1000)
# Ten times the files, with some room for noise.
MAX_GROWTH = 11
SHOP = REPOSITORY / "examples/shop/shop.jfr"


def cost(rounds: int, line: Callable[[str], list[str | Path]]) -> Cost:
    """`line` is given a path to write to."""
    runs = []
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as folder:
            runs.append(run_once([str(word) for word in line(f"{folder}/out.jfr")]))
    return median_cost(runs)


def events_in(jheft: Path, path: Path) -> int:
    summary = json.loads(subprocess.check_output([jheft, "summary", path, "--json"]))
    records = ("jdk.Checkpoint", "jdk.Metadata")
    return sum(it["count"] for it in summary["events"] if it["type"] not in records)


def scrub(jheft: Path, rounds: int) -> Iterator[Row]:
    path = recording("large")
    warm_cache(path)
    private = "jdk.InitialEnvironmentVariable,jdk.SystemProcess"
    ours = cost(rounds, lambda out: [jheft, "scrub", path, out])
    theirs = cost(rounds, lambda out: [JFR, "scrub", "--exclude-events", private, path, out])
    speedup = theirs.seconds / ours.seconds
    comparison = f"`jfr scrub`: {theirs}, {speedup:.1f}x"
    yield Row(
        "`scrub` large",
        str(ours),
        comparison,
        f"≥ {MIN_SCRUB_SPEEDUP}x",
        speedup >= MIN_SCRUB_SPEEDUP,
    )


def export_cost(jheft: Path, path: Path, rounds: int) -> tuple[Cost, float]:
    """Also the events in a second."""
    events = events_in(jheft, path)
    ours = cost(rounds, lambda out: [jheft, "export", path, "-o", out])
    return ours, events / ours.seconds


def export(jheft: Path, rounds: int) -> Iterator[Row]:
    for name, target in [("large", MIN_EVENTS_PER_SECOND), ("one-chunk", 0)]:
        ours, rate = export_cost(jheft, recording(name), rounds)
        wanted = f"≥ {target:,}" if target else ""
        yield Row(f"`export` {name}", str(ours), f"{rate:,.0f} events/s", wanted, rate >= target)


def write_fleet(folder: Path, files: int) -> None:
    """Copies of the shop's recording, an hour apart so that none counts as a repeat."""
    content = bytearray(SHOP.read_bytes())
    for number in range(files):
        offset = 0
        while offset < len(content):
            start = slice(offset + 32, offset + 40)
            content[start] = (int.from_bytes(content[start], "big") + 3600 * 10**9).to_bytes(
                8, "big"
            )
            offset += int.from_bytes(content[offset + 8 : offset + 16], "big")
        (folder / f"{number}.jfr").write_bytes(content)


def fleet(jheft: Path, rounds: int) -> Iterator[Row]:
    seconds = []
    for files in FLEETS:
        with tempfile.TemporaryDirectory() as folder:
            write_fleet(Path(folder), files)
            ours, rate = export_cost(jheft, Path(folder), rounds)
        seconds.append(ours.seconds)
        yield Row(f"`export` {files:,} shop recordings", str(ours), f"{rate:,.0f} events/s")
    growth = seconds[1] / seconds[0]
    yield Row(
        "Ten times the files",
        "",
        f"{growth:.1f}x the time",
        f"≤ {MAX_GROWTH}x",
        growth <= MAX_GROWTH,
    )


SUITES = {"scrub": scrub, "export": export, "fleet": fleet}


def main() -> int:
    options = parse_options(parser_for(__doc__, SUITES, rounds=3), SUITES)
    rows = [row for suite in options.suites for row in SUITES[suite](options.jheft, options.rounds)]
    print_table(COLUMNS, [row.cells() for row in rows])
    return 0 if all(row.met for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
