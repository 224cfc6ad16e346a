#!/usr/bin/env python3
"""Time `jheft heap` beside its peers, as a Markdown table. Exits with 1 if a target is missed."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness import parse_options, parser_for, print_table
from recordings import made, run_workload
from run import Cost, median_cost, run_once, warm_cache
from tools import TOOLS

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
    "array": Recipe("array", 10_000_000, "1g"),
    "list-tenth": Recipe("list", 1_000_000, "1g"),
    "dense-tenth": Recipe("dense", 100_000, "1g"),
    "array-tenth": Recipe("array", 1_000_000, "1g"),
    "empty": Recipe("list", 0, "1g"),
    "8g": Recipe("orders", 23_000_000, "10g"),
}


def dump(name: str) -> Path:
    """The dump's path, after making it if it is missing."""
    recipe = RECIPES[name]
    java = [f"-Xms{recipe.heap}", f"-Xmx{recipe.heap}", "-XX:+UseG1GC"]
    java += ["Heaps", recipe.shape, str(recipe.count)]
    return made(f"heap-{name}.hprof", lambda path: run_workload(path.parent, *java, path.name))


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
    parser = parser_for(__doc__, SUITES, rounds=3, on_request=["8g"])
    options = parse_options(parser, SUITES)
    peers = [PEER_OF[suite] for suite in options.suites if suite in PEER_OF]
    if missing := [peer for peer in peers if not (PEERS / "bin" / peer).exists()]:
        crates = " ".join(f"{peer}@{VERSIONS[peer]}" for peer in missing)
        parser.error(f"a peer is missing; run cargo install --locked --root {PEERS} {crates}")

    bench = Bench(options.jheft, options.rounds)
    rows = [SUITES[suite](bench) for suite in options.suites]
    table = [[*cells, "met" if met else "MISSED"] for cells, met in rows]
    print_table(COLUMNS, table)
    return 0 if all(met for _, met in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
