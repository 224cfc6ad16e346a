"""Compiles the programs in tests/programs, and records them on real JVMs."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp

from support.tools import REPOSITORY, jdk_tool, output_of, tool

PROGRAMS = REPOSITORY / "tests/programs"
JDKS = [8, 21, 25]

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
    """Makes each distinct recording once, so that several tests can share it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._recordings: dict[tuple[str | Path, ...], Recording] = {}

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
        return (
            jdk_tool(jdk, "java"),
            *JVM_OPTIONS,
            *options,
            "-cp",
            self._classes,
            *program.split(),
        )

    @cached_property
    def _classes(self) -> Path:
        classes = self._folder / "classes"
        classes.mkdir(exist_ok=True)
        for jdk, sources in [(8, PROGRAMS), (21, PROGRAMS / "loom")]:
            javac = jdk_tool(jdk, "javac")
            output_of(
                javac,
                "-Xlint:all",
                "-Werror",
                "-cp",
                classes,
                "-d",
                classes,
                *sources.glob("*.java"),
            )
        return classes

    def _run(self, command: tuple[str | Path, ...]) -> Recording:
        if command not in self._recordings:
            folder = Path(mkdtemp(dir=self._folder))
            truth = parse_truth(output_of(*command, cwd=folder))
            self._recordings[command] = Recording(folder / "recording.jfr", truth)
        return self._recordings[command]


def parse_truth(output: str) -> dict[str, dict[str, int]]:
    truth: dict[str, dict[str, int]] = defaultdict(dict)
    for line in output.splitlines():
        match line.split():
            case ["truth", measure, site, amount]:
                truth[measure][site] = int(amount)
    return dict(truth)
