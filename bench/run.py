#!/usr/bin/env python3
"""Time jheft beside its peers and print a Markdown table. Exits with 1 if a target is missed."""

import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from harness import parse_options, parser_for, print_table
from jobs import SUITES, Command, Job
from recordings import NAMES, recording
from tools import CONVERTER, GNU_TIME, JAVA, JFR

PEERS = {"jfr": [str(JFR)], "converter": [str(JAVA), "-jar", str(CONVERTER)]}
# Short runs are noisier, and cheap to repeat.
JHEFT_RUNS_PER_ROUND = 3
COLUMNS = ["Job", "Recording", "s / MiB", "Peer", "s / MiB", "Speed", "Memory", "Target", "Result"]


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float

    def __str__(self) -> str:
        return f"{self.seconds:.3f} / {self.peak_mib:.0f}"


def median_cost(runs: list[Cost]) -> Cost:
    return Cost(median(run.seconds for run in runs), median(run.peak_mib for run in runs))


def command_line(command: Command, jheft: Path) -> list[str]:
    program = [str(jheft)] if command.program == "jheft" else PEERS[command.program]
    path = str(recording(command.recording))
    return program + [path if word == "REC" else word for word in command.arguments.split()]


def run_once(line: list[str]) -> Cost:
    # A child of this process would inherit its peak memory. One of GNU time starts near zero.
    with tempfile.NamedTemporaryFile("r") as peak_kib:
        start = time.perf_counter()
        result = subprocess.run(
            [GNU_TIME, "--format=%M", f"--output={peak_kib.name}", *line],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
        seconds = time.perf_counter() - start
        if result.returncode:
            print(f"{shlex.join(line)} failed:\n{result.stderr}", file=sys.stderr)
            sys.exit(2)
        return Cost(seconds, int(peak_kib.read()) / 1024)


def measure(jobs: list[Job], jheft: Path, rounds: int) -> dict[Command, Cost]:
    """Every round runs every command, so that a slow spell of the machine hits all sides."""
    lines = {command: command_line(command, jheft) for job in jobs for command in job.commands}
    for name in {command.recording for command in lines}:
        warm_cache(recording(name))
    costs: dict[Command, list[Cost]] = {command: [] for command in lines}
    for number in range(1, rounds + 1):
        print(f"Round {number} of {rounds}", file=sys.stderr)
        for command, line in lines.items():
            if number == 1 or not command.once:
                runs = JHEFT_RUNS_PER_ROUND if command.program == "jheft" else 1
                costs[command] += [run_once(line) for _ in range(runs)]
    return {command: median_cost(runs) for command, runs in costs.items()}


def warm_cache(path: Path) -> None:
    with path.open("rb") as file:
        while file.read(1 << 20):
            pass


def label(command: Command) -> str:
    words = [word for word in command.arguments.split() if word not in ("REC", "/dev/null")]
    return f"`{command.program} {' '.join(words)}`"


def judge(job: Job, costs: dict[Command, Cost]) -> tuple[list[str], bool]:
    """The job's cells in the table, and whether it met its target."""
    ours, peer, memory_peer = (costs[command] for command in job.commands)
    speedup = peer.seconds / ours.seconds
    share = ours.peak_mib / memory_peer.peak_mib
    met = speedup >= job.min_speedup
    target = f"≥ {job.min_speedup:g}x"
    if job.max_memory_share is not None:
        met &= share <= job.max_memory_share
        target += f", ≤ {job.max_memory_share:.0%}"
    same_input = job.peer.recording == job.ours.recording
    cells = [
        label(job.ours),
        job.ours.recording,
        str(ours),
        label(job.peer) if same_input else f"the same on {job.peer.recording}",
        str(peer),
        f"{speedup:.2f}x",
        f"{share:.0%}" + (f" of {label(job.memory_peer)}" if job.memory_peer else ""),
        target,
        "met" if met else "MISSED",
    ]
    return cells, met


def main() -> int:
    parser = parser_for(__doc__, SUITES, rounds=3)
    parser.add_argument("--recording", choices=NAMES, help="only the jobs on this recording")
    options = parse_options(parser, SUITES)
    jobs = [
        job
        for suite in options.suites
        for job in SUITES[suite]
        if options.recording in (None, job.ours.recording)
    ]
    if not jobs:
        parser.error(f"those suites have no job on {options.recording}")

    costs = measure(jobs, options.jheft, options.rounds)
    rows, met = zip(*(judge(job, costs) for job in jobs), strict=True)
    print_table(COLUMNS, rows)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
