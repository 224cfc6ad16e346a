#!/usr/bin/env python3
"""Time `jheft report` beside Mission Control's rules. Exits with 1 if the target is missed."""

import subprocess
import sys
import tempfile
from pathlib import Path

from harness import parse_options, parser_for, print_table
from recordings import NAMES, recording
from run import COLUMNS, JHEFT_RUNS_PER_ROUND, Cost, median_cost, run_once, warm_cache
from tools import JAVA, JAVAC, REPOSITORY, TOOLS

SUITES = ["report"]
JARS = TOOLS / "jars/jmc"
MIN_SPEEDUP = 30
MAX_MEMORY_SHARE = 0.1


def mission_control(classes: str) -> list[str]:
    source = REPOSITORY / "bench/peers/MissionControl.java"
    subprocess.run([JAVAC, "-cp", f"{JARS}/*", "-d", classes, source], check=True)
    return [str(JAVA), "-cp", f"{classes}:{JARS}/*", "MissionControl"]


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
    return median_cost(ours), median_cost(theirs)


def main() -> int:
    parser = parser_for(__doc__, SUITES, rounds=3)
    parser.add_argument("--recording", choices=NAMES, default="large", help="large by default")
    options = parse_options(parser, SUITES)
    if not JARS.is_dir():
        parser.error("Mission Control's library is missing; run scripts/fetch-tools")

    ours, peer = measure(options.jheft, recording(options.recording), options.rounds)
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
    print_table(COLUMNS, [row])
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
