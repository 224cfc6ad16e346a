"""Runs the programs in tests/programs/faults, and records and dumps them as a user would."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from support.command import jheft
from support.jvms import PROGRAMS, Jvms
from support.live import Process, started
from support.tools import LATE_OPTIMISER, jdk_output, jdk_tool

SOURCES = PROGRAMS / "faults"
SETTINGS = ["default", "profile", "jheft"]
# The same heap and collector on every machine. A program's own options come later, and win.
JVM_OPTIONS = ["-Xms256m", "-Xmx256m", "-XX:+UseG1GC", *LATE_OPTIMISER]
WARM_UP_SECONDS = 1
DEBUGGER = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0"


def _compile(classes: Path) -> None:
    loom = set(SOURCES.glob("loom/*.java"))
    for jdk, sources in [(8, set(SOURCES.rglob("*.java")) - loom), (21, loom)]:
        jdk_output(jdk, "javac", "-d", classes, *sources)


class Lab:
    def __init__(self, jvms: Jvms) -> None:
        self._jvms = jvms
        self.classes = jvms.once("faults", _compile)

    def new_file(self, name: str) -> Path:
        return self._jvms.new_folder() / name

    @contextmanager
    def running(
        self, jdk: int, program: str, *options: str, env: dict[str, str] | None = None
    ) -> Iterator[Process]:
        """Runs "Class argument...", which prints "running" once it is set up."""
        java = [jdk_tool(jdk, "java"), *JVM_OPTIONS, *options, "-cp", self.classes]
        with started(*java, *program.split(), env=env) as jvm:
            assert jvm.popen.stdout
            assert "running\n" in jvm.popen.stdout, jvm.finish()
            yield jvm

    def record(
        self,
        jdk: int,
        program: str,
        settings: str,
        *options: str,
        seconds: int = 3,
        warm_up: int = WARM_UP_SECONDS,
    ) -> Path:
        """The JDK's own settings are recorded by the JDK alone, and jheft's by attaching."""
        file = self.new_file("recording.jfr")
        if settings == "jheft":
            with self.running(jdk, program, *options) as jvm:
                time.sleep(warm_up)
                jheft("record", jvm.pid, "--duration", f"{seconds}s", "-o", file)
        else:
            with self.running(jdk, program, *options, recorder(file, settings, warm_up)):
                time.sleep(warm_up + seconds)
        return file

    def dump(self, kind: str, jvm: Process, *flags: str) -> Path:
        file = self.new_file(kind)
        jheft("dump", kind, jvm.pid, "-o", file, *flags)
        return file


def recorder(file: Path, settings: str = "profile", delay: int = 0) -> str:
    """The JVM option that records until the JVM ends."""
    option = f"-XX:StartFlightRecording=filename={file},settings={settings},dumponexit=true"
    return f"{option},delay={delay}s" if delay else option
