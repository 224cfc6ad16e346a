"""Runs `jheft compare`, and makes inputs whose differences are known."""

import json
import math
import random
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean, variance
from typing import Any

from support.command import data

Word = str | Path
# Five runs that differ from one another by about 1%.
STEADY = [1.0, 1.012, 0.991, 1.005, 0.994]


def sides(before: Iterable[Path], after: Iterable[Path]) -> list[Word]:
    return ["compare", "--before", *before, "--after", *after]


def compare(before: Iterable[Path], after: Iterable[Path], *flags: Word) -> Any:
    return data(*sides(before, after), *flags)


def metric(found: Any, name: str, subject: str = "") -> Any:
    [match] = [
        it for it in found["metrics"] if it["name"] == name and subject in (it["subject"] or "")
    ]
    return match


def percentile(values: Iterable[float], percent: int) -> float:
    ordered = sorted(values)
    return ordered[math.ceil(len(ordered) * percent / 100) - 1]


def latencies(scale: float, seed: int = 0, count: int = 1000) -> list[float]:
    """Milliseconds with a long tail and a median near 10 * scale. Seeds change only the order."""
    shape = random.Random(1)
    values = [round(scale * 10 * shape.lognormvariate(0, 0.5), 3) for _ in range(count)]
    random.Random(seed).shuffle(values)
    return values


def write_lists(folder: Path, side: str, runs: Iterable[Iterable[float]]) -> list[Path]:
    files = []
    for number, run in enumerate(runs, 1):
        files.append(folder / f"{side}-{number}.txt")
        files[-1].write_text("".join(f"{value}\n" for value in run))
    return files


def scaled_lists(
    folder: Path, side: str, scale: float, noise: Sequence[float] = STEADY
) -> list[Path]:
    return write_lists(folder, side, (latencies(scale * it, ord(side[0])) for it in noise))


def jmh_metric(forks: Sequence[float], unit: str) -> dict[str, Any]:
    """Each fork has three iterations, with the given mean."""
    return {
        "score": fmean(forks),
        "scoreError": "NaN",
        "scoreConfidence": ["NaN", "NaN"],
        "scoreUnit": unit,
        "rawData": [[mean * 0.99, mean, mean * 1.01] for mean in forks],
    }


def jmh_result(
    name: str, forks: Sequence[float], mode: str = "avgt", unit: str = "ns/op", **fields: Any
) -> dict[str, Any]:
    return {
        "jmhVersion": "1.37",
        "benchmark": name,
        "mode": mode,
        "threads": 1,
        "forks": len(forks),
        "jvmArgs": [],
        "jdkVersion": "21.0.4",
        "vmName": "OpenJDK 64-Bit Server VM",
        "vmVersion": "21.0.4+7",
        "warmupIterations": 5,
        "warmupTime": "10 s",
        "measurementIterations": 3,
        "measurementTime": "10 s",
        "primaryMetric": jmh_metric(forks, unit),
        "secondaryMetrics": {},
    } | fields


def write_jmh(file: Path, *results: Any) -> list[Path]:
    file.write_text(json.dumps(results, indent=4))
    return [file]


def t_interval(before: Sequence[float], after: Sequence[float], t: float) -> list[float]:
    """The relative change, by the two-sample interval on logarithms, with `t` from a table."""
    logs = [[math.log(it) for it in side] for side in (before, after)]
    error = math.sqrt(sum(variance(side) / len(side) for side in logs))
    return [math.expm1(fmean(logs[1]) - fmean(logs[0]) + sign * t * error) for sign in (-1, 1)]
