"""Runs the Shop example and its load driver."""

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tools import JAVA, JAVAC, REPOSITORY

# With the lock on, throughput is set by the bank's delay and would hide any cost in CPU.
SHOP_OPTIONS = ["-Xms256m", "-Xmx256m", "-Dshop.port=0", "-Dshop.lock=false"]


@dataclass(frozen=True)
class Shop:
    pid: str
    port: str
    folder: Path

    def throughput(self, seconds: int) -> float:
        """Requests a second under unpaced load."""
        load = [f"-Dshop.port={self.port}", "-Dload.rate=0", f"-Dload.seconds={seconds}"]
        # The driver shares the cores, so keep its optimising compiler off them.
        report = subprocess.check_output(
            [JAVA, "-XX:TieredStopAtLevel=1", *load, "shop.Load"],
            cwd=self.folder,
            env={},
            text=True,
        ).split()
        return float(report[report.index("throughput") + 1])


def compile_shop(folder: Path) -> None:
    sources = (REPOSITORY / "examples/shop/src/shop").glob("*.java")
    subprocess.run([JAVAC, "-d", folder, *sources], check=True)


@contextmanager
def running_shop(
    folder: Path, launcher: Sequence[str | Path] = (), options: Sequence[str] = ()
) -> Iterator[Shop]:
    with subprocess.Popen(
        [*launcher, JAVA, *SHOP_OPTIONS, *options, "shop.Shop"],
        cwd=folder,
        env={},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as process:
        try:
            greeting = next(line for line in process.stdout or () if "listening" in line)
            yield Shop(str(process.pid), greeting.split()[-1], folder)
        finally:
            process.terminate()
