#!/usr/bin/env python3
"""Make the benchmark's recordings of javac in bench/data. Those that exist are kept."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tools import ASYNC_PROFILER, JAVA, JAVAC

DATA = Path(__file__).resolve().parent / "data"
WORKLOAD = DATA.parent / "workload"
OUTPUT = "recording.jfr"


@dataclass(frozen=True)
class Recipe:
    rounds: int
    jvm_options: list[str]


FLIGHT_RECORDER = f"-XX:StartFlightRecording:filename={OUTPUT},settings=profile,maxsize=0"
DENSE_SETTINGS = [
    "jdk.ExecutionSample#period=1ms",
    "jdk.ObjectAllocationInNewTLAB#enabled=true",
    "jdk.ObjectAllocationOutsideTLAB#enabled=true",
    # The converter would add these to the TLAB events, and so compute another profile.
    "jdk.ObjectAllocationSample#enabled=false",
]
AGENT = "start,event=cpu,interval=1ms,alloc=512,lock=0,wall=1ms,nobatch"

RECIPES = {
    "large": Recipe(
        130, [",".join([FLIGHT_RECORDER, *DENSE_SETTINGS]), "-XX:TLABSize=2k", "-XX:-ResizeTLAB"]
    ),
    "one-chunk": Recipe(
        13, [f"-agentpath:{ASYNC_PROFILER}={AGENT},chunksize=1g,jfr,file={OUTPUT}"]
    ),
    "small": Recipe(200, [FLIGHT_RECORDER]),
}
TENFOLD = "large-x10"
NAMES = [*RECIPES, TENFOLD]


def made(name: str, make: Callable[[Path], object]) -> Path:
    """A file or folder in bench/data. If it is missing, `make` writes it in a folder of its own."""
    path = DATA / name
    if not path.exists():
        print(f"Making {path}", file=sys.stderr)
        DATA.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=DATA) as folder:
            make(Path(folder, name))
            Path(folder, name).rename(path)
    return path


def run_workload(folder: Path, *arguments: str) -> None:
    subprocess.run([JAVAC, "-d", folder, *WORKLOAD.glob("*.java")], check=True)
    # A recording or a dump holds its JVM's environment, so that is left empty.
    subprocess.run([JAVA, *arguments], cwd=folder, env={}, stdout=subprocess.DEVNULL, check=True)


def record(recipe: Recipe, path: Path) -> None:
    run_workload(path.parent, *recipe.jvm_options, "CompileLoop", str(recipe.rounds))
    path.with_name(OUTPUT).rename(path)


def join_copies(source: Path, copies: int, target: Path) -> None:
    chunks = source.read_bytes()
    with target.open("wb") as output:
        output.writelines([chunks] * copies)


def recording(name: str) -> Path:
    """The recording's path, after making it if it is missing."""
    if name == TENFOLD:
        return made(f"{name}.jfr", lambda path: join_copies(recording("large"), 10, path))
    return made(f"{name}.jfr", lambda path: record(RECIPES[name], path))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"{', '.join(NAMES)}; all but the last by default"
    )
    for name in parser.parse_args().names or RECIPES:
        if name not in NAMES:
            parser.error(f"no recording is named {name}; choose from {', '.join(NAMES)}")
        path = recording(name)
        print(f"{path}: {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
