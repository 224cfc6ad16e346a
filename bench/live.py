#!/usr/bin/env python3
"""Time jheft on running JVMs and print a Markdown table. Exits with 1 if a target is missed."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median, stdev

from harness import parse_options, parser_for, print_table
from shop import Shop, compile_shop, running_shop
from tools import JCMD

COLUMNS = ["Job", "Median (range)", "Comparison", "Target", "Result"]
IDLE_JVMS = 10
RUNS = 15
WARM_UP_SECONDS = 20
SLICES = 3
SLICE_SECONDS = 3
MAX_PS_MILLIS = 50
MIN_DUMP_SPEEDUP = 10
MAX_OVERHEAD = 0.02


@dataclass(frozen=True)
class Setup:
    jheft: Path
    folder: Path
    rounds: int


@dataclass(frozen=True)
class Row:
    job: str
    figure: str
    comparison: str = ""
    target: str = ""
    met: bool = True

    def cells(self) -> list[str]:
        result = self.target and ("met" if self.met else "MISSED")
        return [self.job, self.figure, self.comparison, self.target, result]


def millis_of(*command: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, capture_output=True, check=True)
    return (time.perf_counter() - start) * 1000


def spread(values: Sequence[float], unit: str) -> str:
    return f"{median(values):.1f} {unit} ({min(values):.1f} to {max(values):.1f})"


def ps(setup: Setup) -> list[Row]:
    with ExitStack() as stack:
        for _ in range(IDLE_JVMS):
            stack.enter_context(running_shop(setup.folder))
        found = json.loads(subprocess.check_output([setup.jheft, "ps", "--json"]))["jvms"]
        times = [millis_of(setup.jheft, "ps") for _ in range(RUNS)]
    met = len(found) >= IDLE_JVMS and median(times) < MAX_PS_MILLIS
    job = f"`jheft ps`, {len(found)} JVMs"
    return [Row(job, spread(times, "ms"), "", f"< {MAX_PS_MILLIS} ms", met)]


def threads(setup: Setup) -> list[Row]:
    flags = ["--count", "1", "--no-virtual", "-o", "-"]
    with running_shop(setup.folder) as shop:
        shop.throughput(1)
        dump: list[str | Path] = [setup.jheft, "dump", "threads", shop.pid, *flags]
        first = millis_of(*dump)
        pairs = [(millis_of(*dump), millis_of(JCMD, shop.pid, "Thread.print")) for _ in range(RUNS)]
    ours, theirs = zip(*pairs, strict=True)
    speedup = median(theirs) / median(ours)
    target, met = f"≥ {MIN_DUMP_SPEEDUP}x", speedup >= MIN_DUMP_SPEEDUP
    return [
        Row("`jcmd PID Thread.print`", spread(theirs, "ms")),
        Row("`jheft dump threads`", spread(ours, "ms"), f"{speedup:.1f}x", target, met),
        Row("The same, as the JVM's first attach", f"{first:.1f} ms"),
    ]


def take_turns(shops: Sequence[Shop]) -> list[float]:
    """Each shop's throughput. The order rotates, so that none is always first."""
    for shop in shops:
        shop.throughput(WARM_UP_SECONDS)
    rates: list[list[float]] = [[] for _ in shops]
    for number in range(SLICES):
        for turn in range(len(shops)):
            index = (number + turn) % len(shops)
            rates[index].append(shops[index].throughput(SLICE_SECONDS))
    return [mean(slices) for slices in rates]


def loss(rates: Sequence[float], baseline: Sequence[float]) -> tuple[float, str]:
    """The mean share of throughput lost within a round, and that with its standard error."""
    losses = [1 - rate / base for rate, base in zip(rates, baseline, strict=True)]
    error = stdev(losses) / len(losses) ** 0.5
    return mean(losses), f"{mean(losses):.1%} ± {error:.1%} lost"


def overhead_round(setup: Setup) -> list[float]:
    """With new JVMs, since each compiles in its own way."""
    print("Starting a round", file=sys.stderr)
    profile = "-XX:StartFlightRecording:settings=profile"
    record: list[str | Path] = [setup.jheft, "record", "-o", "shop.jfr", "--force", "--"]
    with (
        running_shop(setup.folder) as plain,
        running_shop(setup.folder, options=[profile]) as profiled,
        running_shop(setup.folder, launcher=record) as recorded,
    ):
        return take_turns([plain, profiled, recorded])


def overhead(setup: Setup) -> list[Row]:
    baseline, theirs, ours = zip(*(overhead_round(setup) for _ in range(setup.rounds)), strict=True)
    lost, text = loss(ours, baseline)
    target, met = f"< {MAX_OVERHEAD:.0%}", lost < MAX_OVERHEAD
    return [
        Row("Shop, not recorded", spread(baseline, "requests/s")),
        Row("Shop, `profile` settings", spread(theirs, "requests/s"), loss(theirs, baseline)[1]),
        Row("Shop, `jheft record`", spread(ours, "requests/s"), text, target, met),
    ]


SUITES = {"ps": ps, "threads": threads, "overhead": overhead}


def main() -> int:
    options = parse_options(parser_for(__doc__, SUITES, rounds=4), SUITES, fewest_rounds=2)
    with tempfile.TemporaryDirectory() as folder:
        setup = Setup(options.jheft, Path(folder), options.rounds)
        compile_shop(setup.folder)
        rows = [row for suite in options.suites for row in SUITES[suite](setup)]
    print_table(COLUMNS, [row.cells() for row in rows])
    return 0 if all(row.met for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
