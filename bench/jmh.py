#!/usr/bin/env python3
"""Measure what jheft.Profiler and -prof jfr do to JMH scores. Exits with 1 if ours does more."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, stdev

from tools import JAVA, REPOSITORY, TOOLS

BENCHMARKS = {"sign": "Computes", "print": "Allocates", "book": "Contends for a lock"}
PROFILERS = {
    "none": [],
    "jfr": ["-prof", "jfr"],
    # The recordings are read after the last fork has ended, which cannot touch a score.
    "jheft": ["-prof", "jheft.Profiler:output=jfr"],
}
ITERATIONS = ["-f", "1", "-wi", "2", "-w", "400ms", "-i", "2", "-r", "1s"]
HEAP = ["-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch"]


def build() -> Path:
    for project, goal in [("jmh", "install"), ("examples/jmh", "package")]:
        maven = ["mvn", "--quiet", "--offline", f"-Dmaven.repo.local={TOOLS / 'maven'}", goal]
        subprocess.run(maven, cwd=REPOSITORY / project, check=True, stdout=sys.stderr)
    return REPOSITORY / "examples/jmh/target/benchmarks.jar"


def scores(java: Path, jar: Path, profiler: str) -> dict[str, float]:
    """Microseconds for one operation of each benchmark."""
    with tempfile.TemporaryDirectory() as folder:
        jmh = ["-jar", str(jar), "Receipts", *ITERATIONS, *PROFILERS[profiler], "-rf", "json"]
        subprocess.run([java, *HEAP, *jmh], cwd=folder, check=True, capture_output=True)
        results = json.loads(Path(folder, "jmh-result.json").read_text())
    return {it["benchmark"].split(".")[-1]: it["primaryMetric"]["score"] for it in results}


def changes(scores: Sequence[float], baselines: Sequence[float]) -> tuple[float, float]:
    """The mean of the rounds' changes, and its standard error."""
    each = [score / baseline - 1 for score, baseline in zip(scores, baselines, strict=True)]
    return mean(each), stdev(each) / len(each) ** 0.5


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=4, help="two or more")
    parser.add_argument("--java", type=Path, default=JAVA, help="of a JDK, for -prof jfr")
    arguments = parser.parse_args()

    jar = build()
    times: dict[tuple[str, str], list[float]] = defaultdict(list)
    for round_number in range(arguments.rounds):
        for profiler in list(PROFILERS)[:: -1 if round_number % 2 else 1]:
            for benchmark, score in scores(arguments.java, jar, profiler).items():
                times[benchmark, profiler].append(score)

    print("| Benchmark | No profiler | `-prof jfr` | `-prof jheft.Profiler` | No larger |")
    print("|---|---|---|---|---|")
    status = 0
    for benchmark, kind in BENCHMARKS.items():
        alone, jfr, jheft = (times[benchmark, profiler] for profiler in PROFILERS)
        effects = ["{:+.1%} ± {:.1%}".format(*changes(it, alone)) for it in (jfr, jheft)]
        excess, error = changes(jheft, jfr)
        result = "met" if excess <= 0 else "within the noise" if excess <= 2 * error else "MISSED"
        status |= result == "MISSED"
        print(f"| {kind} | {mean(alone):.3g} µs | {' | '.join(effects)} | {result} |")
    return status


if __name__ == "__main__":
    sys.exit(main())
