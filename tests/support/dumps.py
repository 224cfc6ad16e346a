"""Takes thread dumps of Jams.java and VirtualJams.java, and reads jheft's report on them."""

import os
import signal
from functools import cache
from pathlib import Path
from typing import Any

from support.command import data
from support.jvms import Jvms
from support.live import Process, ready
from support.tools import jdk_output

LAYOUTS = ["ThreadInfo", "VisualVM", "actuator"]
REENTRANT = "java.util.concurrent.locks.ReentrantLock$NonfairSync"
ODD_NAMES = ['say "hi" twice', "Zoë 线程"]
CONTROL_NAME = "esc\x1b[31m\x07\x9b"


def members(pool: str) -> list[str]:
    return [f"{pool}-{number}" for number in (1, 2, 3)]


# What Jams.java sets up: by class, each contended lock's owner and waiters.
MONITORS = {
    "Jams$Ledger": ("auditor", ["ann", "bob", "cat"]),
    "Jams$Inner": ("root", ["middle"]),
    "Jams$Outer": ("middle", ["tail"]),
    "Jams$Left": ("east", ["bystander", "west"]),
    "Jams$Right": ("west", ["east"]),
    "Jams$Gate": ("north", ["south"]),
    "Jams$Stock": ("stocktaker", members("locked")),
}
LOCKS = MONITORS | {
    REENTRANT: ("cashier", ["dan", "eve"]),
    "java.util.concurrent.locks.ReentrantLock$FairSync": ("south", ["north"]),
    "java.util.concurrent.locks.ReentrantReadWriteLock$NonfairSync": (None, ["writer"]),
}
DEADLOCKS = [["east", "west"], ["north", "south"]]
STARVED = {pool: members(pool) for pool in ["nested", "locked", "database", "permits"]}


def _dump_to_files(jdk: int, jvm: Process, folder: Path) -> None:
    for form in ["plain", "json"]:
        jdk_output(jdk, "jcmd", jvm.pid, "Thread.dump_to_file", f"-format={form}", folder / form)


def _quit_signal(jvm: Process) -> str:
    assert jvm.popen.stdout
    os.kill(jvm.popen.pid, signal.SIGQUIT)
    lines = []
    while (line := jvm.popen.stdout.readline()) not in ("Heap\n", ""):
        lines.append(line)
    return "".join(lines) + line


def jams(jvms: Jvms, jdk: int) -> Path:
    """A folder with one JVM's dumps, named by dialect.

    `jstack` is the first. Before `jcmd`, the heap is compacted and five threads start.
    """
    return jvms.once(("jams", jdk), lambda folder: _dump_jams(jvms, jdk, folder))


def _dump_jams(jvms: Jvms, jdk: int, folder: Path) -> None:
    with ready(*jvms.command(jdk, "Jams", "-XX:+PrintConcurrentLocks")) as jvm:
        (folder / "jstack").write_text(jdk_output(jdk, "jstack", "-l", jvm.pid))
        jvm.ask("collect")
        jvm.ask("grow")
        (folder / "jcmd").write_text(jdk_output(jdk, "jcmd", jvm.pid, "Thread.print", "-l"))
        (folder / "no-l").write_text(jdk_output(jdk, "jstack", jvm.pid))
        if jdk >= 21:
            _dump_to_files(jdk, jvm, folder)
        jvm.ask("escape")  # Only now: the JDK's JSON stops at a name with a control character.
        for layout in LAYOUTS:
            jvm.ask(f"write {layout} {folder / layout}")
        (folder / "kill-3").write_text(_quit_signal(jvm))


@cache
def recorded_jams(jvms: Jvms, jdk: int) -> Path:
    """A recording with a jdk.ThreadDump event at each end."""
    folder = jvms.new_folder()
    (folder / "dumps.jfc").write_text(
        '<configuration version="2.0"><event name="jdk.ThreadDump">'
        '<setting name="enabled">true</setting><setting name="period">everyChunk</setting>'
        "</event></configuration>"
    )
    with ready(*jvms.command(jdk, "Jams")) as jvm:
        jdk_output(jdk, "jcmd", jvm.pid, "JFR.start", "name=dumps", f"settings={folder}/dumps.jfc")
        jdk_output(jdk, "jcmd", jvm.pid, "JFR.stop", "name=dumps", f"filename={folder}/dumps.jfr")
    return folder / "dumps.jfr"


@cache
def virtual_jams(jvms: Jvms, jdk: int) -> Path:
    """A folder with the dumps `jcmd`, `plain` and `json`."""
    folder = jvms.new_folder()
    with ready(*jvms.command(jdk, "VirtualJams")) as jvm:
        (folder / "jcmd").write_text(jdk_output(jdk, "jcmd", jvm.pid, "Thread.print", "-l"))
        _dump_to_files(jdk, jvm, folder)
    return folder


@cache
def report(*dumps: Path) -> Any:
    return data("threads", *dumps)


def lock_of(found: Any, lock_class: str) -> Any:
    [lock] = [lock for lock in found["contendedLocks"] if lock["class"] == lock_class]
    return lock


def names(found: Any) -> list[str]:
    return [thread["name"] for thread in found["dumps"][-1]["threads"]]


def method(frame: str) -> str:
    return frame.partition(":")[0]


def assert_jams(found: Any, locks: dict[str, Any] = LOCKS) -> None:
    """Leaves out class initialisers, whose wait only some dumps show, and JFR's own locks."""
    contended = [
        (lock["class"], (lock["owner"], sorted(lock["waiters"])))
        for lock in found["contendedLocks"]
        if not lock["class"].startswith(("Jams$Hen", "Jams$Egg", "jdk.jfr."))
    ]
    assert dict(contended) == locks
    assert len(contended) == len(locks)
    assert sorted(sorted(it) for it in found["deadlocks"] if "hen" not in it) == DEADLOCKS
    assert {pool["name"]: sorted(pool["threads"]) for pool in found["starvedPools"]} == STARVED
