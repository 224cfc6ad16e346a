"""Starts JVMs to attach to, and runs jheft beside them."""

import json
import os
import shutil
import signal
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from support.command import BINARY, Outcome, jheft
from support.jvms import JVM_OPTIONS, Jvms
from support.tools import jdk_output, jdk_tool, require, tool

# Children of a background shell inherit "ignore", and would survive any mistake.
RESET_SIGNALS = ["/usr/bin/env", "--default-signal=QUIT,INT"]
Word = str | Path


def resident_command(jvms: Jvms, jdk: int, *options: str) -> list[Word]:
    path = f"{jvms.classes}:{tool('jars/async-profiler.jar')}"
    return [jdk_tool(jdk, "java"), *JVM_OPTIONS, *options, "-cp", path, "Resident"]


def wait_until(condition: Callable[[], object]) -> None:
    """The deadline turns a hang into a failure."""
    deadline = time.monotonic() + 40
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)


@dataclass
class Process:
    popen: subprocess.Popen[str]
    folder: Path
    pid: str
    workspaces: set[Path] = field(default_factory=set)
    """The temporary folders that jheft was seen to have this JVM record into."""

    def read_answer(self) -> list[str]:
        assert self.popen.stdout
        lines = []
        while (line := self.popen.stdout.readline()) != "done\n":
            assert line, f"the process ended: {lines} {self.finish()}"
            lines.append(line.rstrip("\n"))
        return lines

    def ask(self, command: str) -> list[str]:
        """Resident.java lists the commands."""
        print(command, file=self.popen.stdin, flush=True)
        return self.read_answer()

    def work(self) -> dict[str, dict[str, int]]:
        """Runs ShortCosts.java, and gives what it measured by profile and call site."""
        truth: dict[str, dict[str, int]] = defaultdict(dict)
        for _, profile, site, amount in map(str.split, self.ask("work")):
            truth[profile][site] = int(amount)
        return dict(truth)

    def recordings(self) -> list[dict[str, str]]:
        """What JFR.check would list, with each recording's settings."""
        lines = [line for line in self.ask("recordings") if line.startswith("name=")]
        return [dict(pair.split("=", 1) for pair in line.split("\t")) for line in lines]

    def await_recordings(self, count: int = 1) -> list[dict[str, str]]:
        wait_until(lambda: [each["state"] for each in self.recordings()] == ["RUNNING"] * count)
        recordings = self.recordings()
        self._note_workspaces(Path(each["destination"]) for each in recordings)
        return recordings

    def await_profiler(self) -> None:
        # Asked before the agent is in, async-profiler's Java API would load a second copy.
        wait_until(self._open_recordings)
        wait_until(self.is_profiled)
        self._note_workspaces(self._open_recordings())

    def is_profiled(self) -> bool:
        return "is running" in "".join(self.ask("profiler status"))

    def _open_recordings(self) -> list[Path]:
        with suppress(FileNotFoundError):
            files = [descriptor.readlink() for descriptor in self.proc("fd").iterdir()]
            return [file for file in files if file.suffix == ".jfr"]
        return []

    def _note_workspaces(self, files: Iterable[Path]) -> None:
        self.workspaces |= {file.parent for file in files if file.parent.name.startswith("jheft-")}

    def proc(self, name: str) -> Path:
        return Path("/proc", self.pid, name)

    def leftovers(self) -> list[Path]:
        trigger = Path(f"/tmp/.attach_pid{self.pid}")
        return [*self.folder.iterdir(), *filter(Path.exists, [trigger, *self.workspaces])]

    def remove_workspace(self) -> None:
        """Tidies up after a jheft that had no chance to."""
        [workspace] = self.workspaces
        shutil.rmtree(workspace)

    def assert_unharmed(self) -> None:
        """A stray SIGQUIT would have ended the process, or put a thread dump before the echo."""
        assert self.ask("echo alive") == ["alive"]
        assert self.leftovers() == []

    def finish(self) -> Outcome:
        stdout, stderr = self.popen.communicate(timeout=60)
        return Outcome(self.popen.returncode, stdout, stderr)

    def interrupt(self) -> Outcome:
        """Ctrl-C, which a terminal sends to the whole process group."""
        os.killpg(self.popen.pid, signal.SIGINT)
        self.popen.wait(timeout=60)
        return self.finish()


@contextmanager
def started(
    *command: Word, env: Mapping[str, str] | None = None, **options: Any
) -> Iterator[Process]:
    """Runs a command in an empty folder and a process group of its own, which ends with it."""
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        with subprocess.Popen(
            [*RESET_SIGNALS, *command],
            cwd=folder,
            env=env or {},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            **options,
        ) as popen:
            try:
                yield Process(popen, Path(folder), str(popen.pid))
            finally:
                # SIGTERM, so that a JVM removes its own files.
                if popen.poll() is None:
                    os.killpg(popen.pid, signal.SIGTERM)


@contextmanager
def ready(*command: Word, **options: Any) -> Iterator[Process]:
    with started(*command, **options) as process:
        process.read_answer()
        yield process


def resident(jvms: Jvms, jdk: int, *options: str, env: Mapping[str, str] | None = None) -> Any:
    return ready(*resident_command(jvms, jdk, *options), env=env)


def start_jheft(*arguments: Word, env: Mapping[str, str] | None = None) -> Any:
    return started(require(BINARY), *arguments, env=env)


@contextmanager
def recording(jvm: Process, file: Path, *flags: Word) -> Iterator[Process]:
    """Runs `jheft record` around a block, and stops it with Ctrl-C."""
    with start_jheft("record", jvm.pid, "--duration", "80s", "-o", file, *flags) as recorder:
        yield recorder
        outcome = recorder.interrupt()
        assert outcome.status == 0, outcome.stderr


def listed() -> dict[str, Any]:
    return {str(jvm["pid"]): jvm for jvm in json.loads(jheft("ps", "--json").stdout)["jvms"]}


def events(file: Path, kind: str) -> list[Any]:
    """The values of one type's events, as the JDK reads them."""
    text = jdk_output(25, "jfr", "print", "--json", "--events", kind, file)
    return [event["values"] for event in json.loads(text)["recording"]["events"]]


def assert_refused(outcome: Outcome, *words: str) -> None:
    assert (outcome.status, outcome.stdout) == (2, ""), outcome.stderr
    assert [word for word in words if word not in outcome.stderr] == [], outcome.stderr


def is_private(file: Path) -> bool:
    return (file.stat().st_mode & 0o777, file.stat().st_uid) == (0o600, os.geteuid())
