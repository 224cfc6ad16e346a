#!/usr/bin/env python3
"""Time `jheft heap` beside its peers, as a Markdown table. Exits with 1 if a target is missed."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from recordings import DATA, WORKLOAD
from run import Cost, run_once, warm_cache
from tools import GNU_TIME, JAVA, JAVAC, RELEASE_BINARY, TOOLS

COLUMNS = ["Job", "Dump", "s / MiB", "Peer", "s / MiB", "Speed", "Memory", "Target", "Result"]
PEERS = TOOLS / "peers"
VERSIONS = {"hprof-analyzer": "0.3.2", "hprof-slurp": "0.10.0"}
# How many times longer a byte of another dump may take than a byte of "1g".
MAX_SLOWDOWN = {"list": 2, "dense": 4, "8g": 2}


@dataclass(frozen=True)
class Recipe:
    shape: str
    count: int
    heap: str


RECIPES = {
    "1g": Recipe("orders", 2_850_000, "2g"),
    "list": Recipe("list", 10_000_000, "1g"),
    "dense": Recipe("dense", 1_000_000, "1g"),
    "8g": Recipe("orders", 23_000_000, "10g"),
}


def dump(name: str) -> Path:
    """The dump's path, after making it if it is missing."""
    path = DATA / f"heap-{name}.hprof"
    if not path.exists():
        print(f"Making {path}", file=sys.stderr)
        DATA.mkdir(exist_ok=True)
        recipe = RECIPES[name]
        options = [f"-Xms{recipe.heap}", f"-Xmx{recipe.heap}", "-XX:+UseG1GC"]
        with tempfile.TemporaryDirectory(dir=DATA) as folder:
            subprocess.run([JAVAC, "-d", folder, WORKLOAD / "Heaps.java"], check=True)
            program = ["Heaps", recipe.shape, str(recipe.count), path.name]
            # A dump holds its JVM's environment, so that is left empty.
            subprocess.run([JAVA, *options, *program], cwd=folder, env={}, check=True)
            Path(folder, path.name).rename(path)
    return path


def median_cost(runs: list[Cost]) -> Cost:
    return Cost(median(run.seconds for run in runs), median(run.peak_mib for run in runs))


@dataclass(frozen=True)
class Bench:
    jheft: Path
    rounds: int

    def ours(self, name: str, *flags: str) -> list[str]:
        return [str(self.jheft), "heap", str(dump(name)), *flags]

    def time(self, names: list[str], *lines: list[str]) -> list[Cost]:
        """The commands take turns, so that a slow spell of the machine hits all sides."""
        for name in names:
            warm_cache(dump(name))
        rounds = [[run_once(line) for line in lines] for _ in range(self.rounds)]
        return [median_cost(list(runs)) for runs in zip(*rounds, strict=True)]


# The cells before the result, and whether the target is met.
Row = tuple[list[str], bool]


def race(bench: Bench, flags: list[str], peer: str, speedup: float, share: float) -> Row:
    ours, theirs = bench.time(
        ["1g"], bench.ours("1g", *flags), [str(PEERS / "bin" / peer), str(dump("1g"))]
    )
    speed, memory = theirs.seconds / ours.seconds, ours.peak_mib / theirs.peak_mib
    job = " ".join(["jheft heap", *flags])
    cells = [f"`{job}`", "1g", str(ours), f"`{peer}`", str(theirs), f"{speed:.2f}x"]
    cells += [f"{memory:.0%}", f"≥ {speedup:g}x, ≤ {share:.0%}"]
    return cells, speed >= speedup and memory <= share


def scaling(bench: Bench, name: str) -> Row:
    ours, base = bench.time([name, "1g"], bench.ours(name), bench.ours("1g"))
    size, base_size = dump(name).stat().st_size, dump("1g").stat().st_size
    slowdown = (ours.seconds / size) / (base.seconds / base_size)
    memory = ours.peak_mib * 2**20 / size
    cells = ["`jheft heap`", name, str(ours), "the same on 1g", str(base)]
    cells += [f"{slowdown:.2f}x the time a byte", f"{memory:.0%} of the dump"]
    cells += [f"≤ {MAX_SLOWDOWN[name]}x, < 100%"]
    return cells, slowdown <= MAX_SLOWDOWN[name] and memory < 1


SUITES: dict[str, Callable[[Bench], Row]] = {
    "retainers": lambda bench: race(bench, [], "hprof-analyzer", 10, 1),
    "histogram": lambda bench: race(bench, ["--histogram"], "hprof-slurp", 2, 0.5),
    "list": lambda bench: scaling(bench, "list"),
    "dense": lambda bench: scaling(bench, "dense"),
    "8g": lambda bench: scaling(bench, "8g"),
}
PEER_OF = {"retainers": "hprof-analyzer", "histogram": "hprof-slurp"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)}; all but 8g by default"
    )
    parser.add_argument("--jheft", type=Path, default=RELEASE_BINARY, help="the binary to time")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each command (default: 3)")
    options = parser.parse_args()
    suites = options.suites or [suite for suite in SUITES if suite != "8g"]
    if unknown := set(suites) - set(SUITES):
        parser.error(f"no suite is named {min(unknown)}; choose from {', '.join(SUITES)}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not options.jheft.is_file():
        parser.error(f"{options.jheft} is missing; run cargo build --release")
    if not (GNU_TIME.exists() and JAVA.exists()):
        parser.error("the JDK or GNU time is missing; run scripts/fetch-tools")
    peers = [PEER_OF[suite] for suite in suites if suite in PEER_OF]
    if missing := [peer for peer in peers if not (PEERS / "bin" / peer).exists()]:
        crates = " ".join(f"{peer}@{VERSIONS[peer]}" for peer in missing)
        parser.error(f"a peer is missing; run cargo install --locked --root {PEERS} {crates}")

    bench = Bench(options.jheft.absolute(), options.rounds)
    rows = [SUITES[suite](bench) for suite in suites]
    table = [[*cells, "met" if met else "MISSED"] for cells, met in rows]
    for cells in [COLUMNS, ["---"] * len(COLUMNS), *table]:
        print(f"| {' | '.join(cells)} |")
    return 0 if all(met for _, met in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
