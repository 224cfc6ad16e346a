"""Makes inputs of odd shapes in bench/data. `scale` is 1 for the usual size, or 10."""

import json
import random
import subprocess
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

import heap
import threads
from recordings import join_copies, made, recording, run_workload
from tools import JFR, REPOSITORY

SHOP = REPOSITORY / "examples/shop/shop.jfr"
# How many steps OddRecordings.java takes for the usual size, and the recorder's options.
RECORDED = {
    "huge-chunk": (250_000, "maxchunksize=1g"),
    "tiny-chunks": (300, "stackdepth=64"),
    "deep-stacks": (200, "stackdepth=2048"),
    "many-threads": (10_000, "stackdepth=64"),
    "long-strings": (15_000, "stackdepth=64"),
}
START_NANOS = slice(32, 40)
RUNS_A_SIDE = 3


def recorded(shape: str, scale: int) -> Path:
    steps, recorder = RECORDED[shape]
    java = ["-Xmx256m", "-XX:-UseTLAB", f"-XX:FlightRecorderOptions:{recorder}"]
    java += ["OddRecordings", shape, str(steps * scale)]
    return made(f"{shape}-x{scale}.jfr", lambda path: run_workload(path.parent, *java, path.name))


def compressed(program: str, scale: int) -> Path:
    source = recorded("huge-chunk", scale)

    def compress(path: Path) -> None:
        with path.open("wb") as file:
            subprocess.run([program, "-3", "--stdout", source], stdout=file, check=True)

    return made(f"{source.name}.{program}", compress)


def past_4_gib(scale: int) -> Path:
    large = recording("large")
    copies = scale * (2**32 // large.stat().st_size // 10 + 1)
    return made(f"past-4g-x{scale}.jfr", lambda path: join_copies(large, copies, path))


def varint(number: int) -> bytes:
    low, rest = number & 0x7F, number >> 7
    return bytes([low | 0x80]) + varint(rest) if rest else bytes([low])


def fleet(scale: int) -> Path:
    """Copies of Shop's one chunk, each as if from a JVM that started a millisecond later."""

    def copy(folder: Path) -> None:
        printed = subprocess.check_output([JFR, "print", "--json", "--events", "JVMInf*", SHOP])
        jvm = json.loads(printed)["recording"]["events"][0]["values"]
        started = datetime.fromisoformat(jvm["jvmStartTime"].replace("Z", "+00:00"))
        millis, pid = round(started.timestamp() * 1000), jvm["pid"]
        original = SHOP.read_bytes()
        before, after = original.split(varint(millis) + varint(pid))
        folder.mkdir()
        for number in range(100 * scale):
            # A pid that differs only in its low bits keeps its length.
            chunk = bytearray(before + varint(millis + number) + varint(pid ^ number) + after)
            start = int.from_bytes(original[START_NANOS], "big") + number * 10**6
            chunk[START_NANOS] = start.to_bytes(8, "big")
            (folder / f"pod-{number:04}.jfr").write_bytes(chunk)

    return made(f"fleet-x{scale}", copy)


def heap_dump(shape: str, scale: int) -> Path:
    return heap.dump(shape if scale == 10 else f"{shape}-tenth")


def written(name: str, text: Iterable[str]) -> Path:
    def write(path: Path) -> None:
        with path.open("w") as file:
            file.writelines(text)

    return made(name, write)


def thread_dump(scale: int) -> Path:
    return written(f"thread-dump-x{scale}.txt", threads.platform(10_000 * scale))


def lock_chain(scale: int) -> Path:
    return written(f"lock-chain-x{scale}.txt", threads.chain(10_000 * scale))


def collapsed(scale: int) -> Path:
    """Stacks of 30 frames, which share their first ten."""

    def lines() -> Iterator[str]:
        chance = random.Random(1)
        root = [f"web.Filter{layer}.pass" for layer in range(10)]
        methods = [f"shop.Part{number // 10}.step{number % 10}" for number in range(2000)]
        for _ in range(20_000 * scale):
            yield f"{';'.join(root + chance.choices(methods, k=20))} {chance.randint(1, 99)}\n"

    return written(f"collapsed-x{scale}.txt", lines())


def latencies(scale: int) -> Path:
    """A folder with the folders `before` and `after`."""

    def write(folder: Path) -> None:
        chance = random.Random(1)
        for side in ["before", "after"]:
            (folder / side).mkdir(parents=True)
            for run in range(RUNS_A_SIDE):
                values = (chance.lognormvariate(2, 0.5) for _ in range(100_000 * scale))
                (folder / side / f"{run}.txt").write_text("".join(f"{it:.3f}\n" for it in values))

    return made(f"latencies-x{scale}", write)


def jmh_results(scale: int) -> Path:
    """A folder with the files `before` and `after`."""
    chance = random.Random(1)

    def metric(unit: str) -> dict[str, object]:
        forks = [[chance.gauss(100, 2) for _ in range(5)] for _ in range(RUNS_A_SIDE)]
        return {"score": 100, "scoreUnit": unit, "rawData": forks}

    def result(number: int) -> dict[str, object]:
        return {
            "jmhVersion": "1.37",
            "benchmark": f"bench.Suite{number // 100}.case{number // 10}",
            "mode": "avgt",
            "forks": RUNS_A_SIDE,
            "params": {"size": str(number % 10)},
            "primaryMetric": metric("ns/op"),
            "secondaryMetrics": {"gc.alloc.rate.norm": metric("B/op")},
        }

    def write(folder: Path) -> None:
        folder.mkdir()
        for side in ["before", "after"]:
            results = [result(number) for number in range(500 * scale)]
            (folder / side).write_text(json.dumps(results, indent=4))

    return made(f"jmh-x{scale}", write)
