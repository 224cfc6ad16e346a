#!/usr/bin/env python3
"""Time `jheft report` beside Mission Control's rules. Exits with 1 if the target is missed."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from recordings import NAMES, recording
from run import JHEFT_RUNS_PER_ROUND, Cost, run_once, warm_cache
from tools import JAVA, JAVAC, RELEASE_BINARY, REPOSITORY, TOOLS

COLUMNS = ["Job", "Recording", "s / MiB", "Peer", "s / MiB", "Speed", "Memory", "Target", "Result"]
JARS = TOOLS / "jars/jmc"
MIN_SPEEDUP = 30
MAX_MEMORY_SHARE = 0.1


def mission_control(classes: str) -> list[str]:
    source = REPOSITORY / "bench/peers/MissionControl.java"
    subprocess.run([JAVAC, "-cp", f"{JARS}/*", "-d", classes, source], check=True)
    return [str(JAVA), "-cp", f"{classes}:{JARS}/*", "MissionControl"]


def middle(runs: list[Cost]) -> Cost:
    return Cost(median(run.seconds for run in runs), median(run.peak_mib for run in runs))


def measure(jheft: Path, file: Path, rounds: int) -> tuple[Cost, Cost]:
    """Ours and the peer's. They take turns, so that a slow spell of the machine hits both."""
    warm_cache(file)
    ours: list[Cost] = []
    theirs: list[Cost] = []
    with tempfile.TemporaryDirectory() as classes:
        peer = mission_control(classes)
        for number in range(1, rounds + 1):
            print(f"Round {number} of {rounds}", file=sys.stderr)
            ours += [
                run_once([str(jheft), "report", str(file)]) for _ in range(JHEFT_RUNS_PER_ROUND)
            ]
            theirs.append(run_once([*peer, str(file)]))
    return middle(ours), middle(theirs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jheft", type=Path, default=RELEASE_BINARY, help="the binary to time")
    parser.add_argument("--rounds", type=int, default=3, help="runs of the peer (default: 3)")
    parser.add_argument("--recording", choices=NAMES, default="large", help="large by default")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not options.jheft.is_file():
        parser.error(f"{options.jheft} is missing; run cargo build --release")
    if not JARS.is_dir():
        parser.error("Mission Control's library is missing; run scripts/fetch-tools")

    ours, peer = measure(options.jheft.absolute(), recording(options.recording), options.rounds)
    speedup = peer.seconds / ours.seconds
    share = ours.peak_mib / peer.peak_mib
    met = speedup >= MIN_SPEEDUP and share <= MAX_MEMORY_SHARE
    row = [
        "`jheft report`",
        options.recording,
        str(ours),
        "Mission Control's rules",
        str(peer),
        f"{speedup:.2f}x",
        f"{share:.0%}",
        f"≥ {MIN_SPEEDUP}x, ≤ {MAX_MEMORY_SHARE:.0%}",
        "met" if met else "MISSED",
    ]
    for cells in [COLUMNS, ["---"] * len(COLUMNS), row]:
        print(f"| {' | '.join(cells)} |")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
