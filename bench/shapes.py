#!/usr/bin/env python3
"""Time every command on inputs of odd shapes, at two sizes. Exits with 1 if one is flagged."""

import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import heap
import odd_inputs
from harness import parse_options, parser_for, print_table
from run import Cost, median_cost
from tools import GNU_TIME

COLUMNS = ["Shape", "MB", "Job", "CPU s / MiB", "Tenfold", "Growth", "Flags"]
SCALES = [1, 10]
# Linear is 10 and quadratic 100. The rest allows for sorting, and for caches that are outgrown.
MAX_TIME_GROWTH = 20
MAX_MEMORY_GROWTH = 13
MAX_TIMES_NEIGHBOURS = 10
# Less than this is start-up and noise.
SHORTEST_SECONDS = 0.05
SLOW_SECONDS = 2
CAPS = ["prlimit", "--cpu=120", f"--data={8 << 30}", "--core=0"]


def formats(job: str, names: str) -> list[str]:
    return [f"{job} --format {name}" for name in names.split()]


# {it} is the input, and {other} a small one of its kind.
REPORTS = formats("report {it}", "text markdown html json")
FLAMES = formats("flame {it} -o -", "html svg collapsed speedscope firefox pprof")
SIDES = formats("compare --before {it}/before --after {it}/after", "text markdown json")
UNPACKING = ["summary {it}", REPORTS[0], "export {it} -o tables", "scrub {it} -o scrubbed.jfr"]
RECORDING_JOBS = [
    *UNPACKING,
    *REPORTS[1:],
    *(f"top {{it}} -p alloc{flags}" for flags in ["", " --tree", " --by thread", " --by source"]),
    *(f"{job} -p alloc" for job in [*FLAMES, "flame {it} -o - --format html --threads --lines"]),
    "gc {it}",
    "view all-views {it}",
    *formats("print {it} --events Request", "text json jsonl xml csv"),
    *formats("compare --before {other} --after {it}", "text html"),
]
HEAP_QUESTIONS = ["--histogram", "--tree", "--waste", "--threads", "--loaders", "--diff {other}"]
HEAP_QUESTIONS += ["--instances Heaps$Link", "--paths Heaps$Link"]
HEAP_JOBS = [
    "heap {it}",
    *(f"heap {{it}} {question}" for question in HEAP_QUESTIONS),
    *REPORTS[::2],
    FLAMES[0],
    "compare --before {other} --after {it}",
    "scrub {it} -o scrubbed.hprof",
]
# The other jobs would spend all their time on the same dominator tree.
DENSE_JOBS = [*HEAP_JOBS[:2], "heap {it} --paths Heaps$Vertex", REPORTS[0], HEAP_JOBS[-1]]
DUMP_JOBS = ["threads {it}", "threads {it} --all", "threads {it} --json", *REPORTS, *FLAMES]


@dataclass(frozen=True)
class Shape:
    make: Callable[[int], Path]
    jobs: list[str]
    other: Callable[[], Path] = lambda: odd_inputs.SHOP


def heap_shape(name: str, jobs: list[str]) -> Shape:
    return Shape(partial(odd_inputs.heap_dump, name), jobs, partial(heap.dump, "empty"))


SHAPES = {
    **{it: Shape(partial(odd_inputs.recorded, it), RECORDING_JOBS) for it in odd_inputs.RECORDED},
    **{it: Shape(partial(odd_inputs.compressed, it), UNPACKING) for it in ["gzip", "zstd"]},
    "fleet": Shape(odd_inputs.fleet, [*RECORDING_JOBS, "report {it} --by source", "threads {it}"]),
    "list": heap_shape("list", HEAP_JOBS),
    "array": heap_shape("array", HEAP_JOBS),
    "dense": heap_shape("dense", DENSE_JOBS),
    "thread-dump": Shape(odd_inputs.thread_dump, DUMP_JOBS),
    "lock-chain": Shape(odd_inputs.lock_chain, DUMP_JOBS),
    "collapsed": Shape(odd_inputs.collapsed, FLAMES),
    "latencies": Shape(odd_inputs.latencies, SIDES),
    "jmh": Shape(odd_inputs.jmh_results, SIDES),
    "past-4g": Shape(odd_inputs.past_4_gib, [*UNPACKING[:2], "top {it}", FLAMES[0], "gc {it}"]),
}


class Failed(Exception):
    pass


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_cost(line: list[str]) -> Cost:
    """CPU time, which other work on the machine changes far less than it does wall time."""
    with tempfile.TemporaryDirectory() as folder:
        start = children_cpu_seconds()
        result = subprocess.run(
            [*CAPS, GNU_TIME, "--format=%M", *line],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
        *messages, peak_kib = result.stderr.splitlines()
        if result.returncode:
            raise Failed(messages[0])
        return Cost(children_cpu_seconds() - start, int(peak_kib) / 1024)


@dataclass(frozen=True)
class Timing:
    shape: str
    job: str
    megabytes: list[float]
    costs: list[Cost]
    """At each scale, until one fails."""
    failure: str = ""

    @property
    def command(self) -> str:
        return self.job.split()[0]

    @property
    def seconds_a_megabyte(self) -> float:
        return self.costs[-1].seconds / self.megabytes[-1]


def megabytes(path: Path) -> float:
    return sum(file.stat().st_size for file in [path, *path.rglob("*")]) / 1e6


def time_shape(name: str, jheft: Path, rounds: int, only: str) -> Iterator[Timing]:
    shape = SHAPES[name]
    inputs, other = [shape.make(scale) for scale in SCALES], shape.other()
    sizes = [megabytes(path) for path in inputs]
    print(f"Timing {name}", file=sys.stderr)
    for job in (job for job in shape.jobs if only in job):
        costs = []
        try:
            for path in inputs:
                line = [str(jheft), *(word.format(it=path, other=other) for word in job.split())]
                costs.append(median_cost([cpu_cost(line) for _ in range(rounds)]))
            yield Timing(name, job, sizes, costs)
        except Failed as failure:
            yield Timing(name, job, sizes, costs, f"FAILED: {failure}")


def flags_of(timing: Timing, all_timings: list[Timing]) -> list[str]:
    usual, tenfold = timing.costs
    done = [it for it in all_timings if not it.failure]
    other_formats = [it for it in done if (it.shape, it.command) == (timing.shape, timing.command)]
    other_shapes = [it for it in done if it.job == timing.job]
    neighbours = min(
        median(it.seconds_a_megabyte for it in group) for group in [other_formats, other_shapes]
    )
    is_far_slower = timing.seconds_a_megabyte > MAX_TIMES_NEIGHBOURS * neighbours
    checks = {
        "TIME GROWS": tenfold.seconds > MAX_TIME_GROWTH * max(usual.seconds, SHORTEST_SECONDS),
        "MEMORY GROWS": tenfold.peak_mib > MAX_MEMORY_GROWTH * usual.peak_mib,
        "SLOW": tenfold.seconds > SLOW_SECONDS and is_far_slower,
    }
    return [flag for flag, applies in checks.items() if applies]


def cells(timing: Timing, all_timings: list[Timing]) -> list[str]:
    sizes = " / ".join(f"{size:.0f}" for size in timing.megabytes)
    job = timing.job.format(it="IN", other="SMALL")
    known = [timing.shape, sizes, f"`{job}`", *map(str, timing.costs)]
    if timing.failure:
        return [*known, *[""] * (len(COLUMNS) - len(known) - 1), timing.failure]
    usual, tenfold = timing.costs
    growth = f"{tenfold.seconds / usual.seconds:.1f}x / {tenfold.peak_mib / usual.peak_mib:.1f}x"
    return [*known, growth, ", ".join(flags_of(timing, all_timings))]


def main() -> int:
    parser = parser_for(__doc__, SHAPES, rounds=1, on_request=["past-4g"])
    parser.add_argument("--job", default="", metavar="TEXT", help="only the jobs with this text")
    options = parse_options(parser, SHAPES)
    timings = [
        timing
        for name in options.suites
        for timing in time_shape(name, options.jheft, options.rounds, options.job)
    ]
    rows = [cells(timing, timings) for timing in timings]
    print_table(COLUMNS, rows)
    return int(any(flags for *_, flags in rows))


if __name__ == "__main__":
    sys.exit(main())
