"""Compiles the programs in tests/programs, and records them on real JVMs."""

import fcntl
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from tempfile import mkdtemp

from support.tools import LATE_OPTIMISER, REPOSITORY, jdk_output, jdk_tool, output_of, tool

PROGRAMS = REPOSITORY / "tests/programs"
JDKS = [8, 21, 25]
EVERY_JDK = [8, 11, 17, 21, 25]

# The same heap, collector and allocation buffers on every machine.
# Small buffers make many samples in a short run.
JVM_OPTIONS = [
    "-Xms512m",
    "-Xmx512m",
    "-XX:+UseSerialGC",
    "-XX:TLABSize=256k",
    "-XX:-ResizeTLAB",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:+DebugNonSafepoints",
    *LATE_OPTIMISER,
]


@dataclass(frozen=True)
class Recording:
    path: Path
    truth: dict[str, dict[str, int]]
    """What the program measured, by measure ("bytes") and then by call site."""


def enable(*events: str, **settings: str) -> str:
    """Switches events on, with stack traces: enable("jdk.FileRead", threshold="0 ms")."""
    settings = {"enabled": "true", "stackTrace": "true"} | settings
    return ",".join(
        f"{event}#{name}={value}" for event in events for name, value in settings.items()
    )


class Jvms:
    """Makes each distinct recording once, so that the tests of all pytest's workers share it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def new_folder(self) -> Path:
        return Path(mkdtemp(dir=self._folder))

    def once(self, key: object, fill: Callable[[Path], object]) -> Path:
        """The folder for this key, which the first worker to ask fills while the others wait."""
        note = self._folder / sha256(repr(key).encode()).hexdigest()
        with note.open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not note.read_text():
                folder = self.new_folder()
                fill(folder)
                note.write_text(str(folder))
            return Path(note.read_text())

    def record(self, jdk: int, program: str, *settings: str) -> Recording:
        """Records "Class argument..." with JFR. Recorder.java describes the settings."""
        return self._run(self.command(jdk, program, f"-Dsettings={','.join(settings)}"))

    def collect(self, jdk: int, collector: str, program: str = "Garbage") -> Recording:
        """Records a program in a small heap, under a collector such as "G1"."""
        options = ["-Xms96m", "-Xmx96m", "-XX:-UseSerialGC", f"-XX:+Use{collector}GC"]
        if (jdk, collector) == (21, "Z"):
            options.append("-XX:+ZGenerational")
        return self._run(self.command(jdk, program, *options, "-Dsettings=profile"))

    def profile(self, program: str, options: str, jdk: int = 21, *flags: str) -> Recording:
        """Records a program's whole life with async-profiler."""
        agent = f"-agentpath:{tool('libasyncProfiler.so')}=start,{options},file=recording.jfr"
        return self._run(self.command(jdk, program, agent, *flags))

    def command(self, jdk: int, program: str, *options: str) -> tuple[str | Path, ...]:
        java = jdk_tool(jdk, "java")
        return (java, *JVM_OPTIONS, *options, "-cp", self.classes, *program.split())

    @cached_property
    def classes(self) -> Path:
        return self.once("classes", _compile)

    def _run(self, command: tuple[str | Path, ...]) -> Recording:
        folder = self.once(command, lambda it: (it / "out").write_text(output_of(*command, cwd=it)))
        return Recording(folder / "recording.jfr", parse_truth((folder / "out").read_text()))


def _compile(classes: Path) -> None:
    for jdk, sources in [(8, PROGRAMS), (21, PROGRAMS / "loom")]:
        options = ("-Xlint:all", "-Werror", "-cp", classes, "-d", classes)
        jdk_output(jdk, "javac", *options, *sources.glob("*.java"))


def parse_truth(output: str) -> dict[str, dict[str, int]]:
    truth: dict[str, dict[str, int]] = defaultdict(dict)
    for line in output.splitlines():
        match line.split():
            case ["truth", measure, site, amount]:
                truth[measure][site] = int(amount)
    return dict(truth)
