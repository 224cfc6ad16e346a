#!/usr/bin/env python3
"""Time `jheft threads` on large generated dumps. Exits with 1 if a target is missed."""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import parse_options, parser_for, print_table
from run import Cost, median_cost, run_once

COLUMNS = ["Input", "MB", "s / MiB", "MB/s", "Target", "Result"]
PARKED = [
    "jdk.internal.misc.Unsafe.park(java.base@25/Native Method)",
    "java.util.concurrent.locks.LockSupport.park(java.base@25/LockSupport.java:369)",
    "java.util.concurrent.FutureTask.get(java.base@25/FutureTask.java:190)",
]
DISTINCT_STACKS = 200
CHAIN = 100_000
LOG_LINES = (
    "2026-03-01 12:00:00.123  INFO 812 --- [http-exec-7] shop.web.Orders : "
    "order 48213 of customer 977 accepted in 12 ms\n"
    "2026-03-01 12:00:00.125 DEBUG 812 --- [http-exec-2] shop.db.Pool : "
    "connection 14 returned, 9 of 20 in use\n"
    '10.0.4.17 - - [01/Mar/2026:12:00:00 +0000] "GET /cart/977 HTTP/1.1" 200 5120\n'
)


def stack(thread: int, depth: int) -> list[str]:
    route = thread % DISTINCT_STACKS
    return PARKED + [
        f"shop.route{route}.Layer{layer}.handle(Layer{layer}.java:{layer + 20})"
        for layer in range(depth - len(PARKED))
    ]


def platform_thread(number: int, state: str, lines: list[str]) -> str:
    return (
        f'"worker-{number}" #{number + 20} [{number + 900}] prio=5 os_prio=0 cpu=1.50ms '
        f"elapsed=60.00s tid={number + 1:#018x} nid={number + 900} waiting on condition  [0x0]\n"
        f"   java.lang.Thread.State: {state}\n" + "".join(f"\t{line}\n" for line in lines) + "\n"
    )


def dump(threads: Iterator[str]) -> Iterator[str]:
    yield "2026-03-01 12:00:00\nFull thread dump OpenJDK 64-Bit Server VM (25 mixed mode):\n\n"
    yield from threads
    yield "JNI global refs: 9, weak refs: 0\n\n"


def platform(threads: int) -> Iterator[str]:
    return dump(
        platform_thread(number, "WAITING (parking)", [f"at {it}" for it in stack(number, 30)])
        for number in range(threads)
    )


def virtual(threads: int) -> Iterator[str]:
    stacks = [json.dumps(stack(route, 10), indent=12) for route in range(DISTINCT_STACKS)]
    yield '{"threadDump": {"processId": "812", "time": "2026-03-01T12:00:00Z",\n'
    yield '"threadContainers": [{"container": "<root>", "threads": [\n'
    for number in range(threads):
        yield (
            f'{"," if number else ""}{{"tid": "{number + 20}", "time": "2026-03-01T12:00:00Z", '
            '"virtual": true, "name": "", "state": "WAITING", '
            f'"stack": {stacks[number % DISTINCT_STACKS]}}}\n'
        )
    yield "]}]}}\n"


def log(dumps: int) -> Iterator[str]:
    """100 MB for each dump."""
    megabyte = LOG_LINES * (10**6 // len(LOG_LINES))
    for _ in range(dumps):
        yield from [megabyte] * 99
        yield from platform(500)


def chain(threads: int) -> Iterator[str]:
    """Each thread waits for the next one's monitor."""

    def link(number: int) -> str:
        lines = [
            "at shop.Chain.enter(Chain.java:9)",
            f"- waiting to lock <{number + 2:#018x}> (a shop.Link)",
            "at shop.Chain.hold(Chain.java:5)",
            f"- locked <{number + 1:#018x}> (a shop.Link)",
        ]
        return platform_thread(number, "BLOCKED (on object monitor)", lines)

    return dump(map(link, range(threads)))


@dataclass(frozen=True)
class Timing:
    label: str
    megabytes: float
    cost: Cost

    @property
    def speed(self) -> float:
        return self.megabytes / self.cost.seconds

    def cells(self) -> list[str]:
        return [self.label, f"{self.megabytes:.0f}", str(self.cost), f"{self.speed:.0f}"]


@dataclass(frozen=True)
class Bench:
    jheft: Path
    rounds: int

    def time(self, label: str, text: Iterator[str]) -> Timing:
        with tempfile.NamedTemporaryFile("w") as file:
            file.writelines(text)
            file.flush()
            runs = [run_once([str(self.jheft), "threads", file.name]) for _ in range(self.rounds)]
            return Timing(label, file.tell() / 1e6, median_cost(runs))


# A timing, its target, and whether that is met.
Row = tuple[Timing, str, bool]


def platform_suite(bench: Bench) -> Row:
    timing = bench.time("10,000 platform threads", platform(10_000))
    return timing, "< 0.1 s", timing.cost.seconds < 0.1


def virtual_suite(bench: Bench) -> Row:
    timing = bench.time("1,000,000 virtual threads, JSON", virtual(1_000_000))
    return timing, "≥ 200 MB/s", timing.speed >= 200


def log_suite(bench: Bench) -> Row:
    timing = bench.time("A log with 10 dumps", log(10))
    return timing, "≥ 200 MB/s", timing.speed >= 200


def chain_suite(bench: Bench) -> Row:
    short, long = (bench.time(f"A chain of {it:,} locks", chain(it)) for it in (CHAIN // 10, CHAIN))
    ratio = long.cost.seconds / short.cost.seconds
    # Linear is 10 and quadratic 100. The rest allows for the caches that the long one outgrows.
    return long, f"≤ 20x a tenth of it; is {ratio:.1f}x", ratio <= 20


SUITES: dict[str, Callable[[Bench], Row]] = {
    "platform": platform_suite,
    "virtual": virtual_suite,
    "log": log_suite,
    "chain": chain_suite,
}


def main() -> int:
    options = parse_options(parser_for(__doc__, SUITES, rounds=5), SUITES)
    bench = Bench(options.jheft, options.rounds)
    rows = [SUITES[suite](bench) for suite in options.suites]
    table = [[*timing.cells(), target, "met" if met else "MISSED"] for timing, target, met in rows]
    print_table(COLUMNS, table)
    return 0 if all(met for _, _, met in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
