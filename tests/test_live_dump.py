"""`jheft dump threads` and `jheft dump heap`."""

import json
import re

import pytest
from support.command import jheft
from support.jvms import EVERY_JDK
from support.live import is_private, resident, start_jheft
from support.live_names import unique_name

HELD_LOCK = r"Locked ownable synchronizers:\s+- <0x\w+> \(a java.util.concurrent.locks.Reentrant"


@pytest.mark.parametrize("jdk", EVERY_JDK)
def test_thread_and_heap_dumps(jvms, tmp_path, jdk):
    threads, heap = tmp_path / "Fäden 1.txt", tmp_path / "mémoire 1.hprof"
    live_text = unique_name()
    with resident(jvms, jdk, f"-Dkept={live_text}") as jvm:
        jheft("dump", "threads", jvm.pid, "--interval", "50ms", "-o", threads)
        assert "pause" in jheft("dump", "heap", jvm.pid, "-o", heap).stderr
        jvm.assert_unharmed()

    assert threads.read_text().count("Full thread dump") == 3
    assert len(re.findall(HELD_LOCK, threads.read_text())) == 3
    assert heap.read_bytes().startswith(b"JAVA PROFILE 1.0.")
    assert live_text.encode("utf-16-be" if jdk == 8 else "ascii") in heap.read_bytes()
    assert all(map(is_private, tmp_path.iterdir()))


@pytest.mark.parametrize("jdk", [21, 25])
def test_virtual_threads_get_a_json_dump_for_each_round(jvms, tmp_path, jdk):
    with resident(jvms, jdk) as jvm:
        jvm.ask("virtual")
        flags = ["--count", "2", "--interval", "50ms"]
        jheft("dump", "threads", jvm.pid, *flags, "-o", tmp_path / "all.txt")
        jheft("dump", "threads", jvm.pid, *flags, "--no-virtual", "-o", tmp_path / "platform.txt")
        jvm.assert_unharmed()

    names = sorted(file.name for file in tmp_path.iterdir())
    assert names == ["all.1.json", "all.2.json", "all.txt", "platform.txt"]
    dump = json.loads((tmp_path / "all.2.json").read_text())["threadDump"]
    assert str(dump["processId"]) == jvm.pid
    assert "Resident.idleVirtually" in str(dump["threadContainers"])
    assert all(map(is_private, tmp_path.iterdir()))


def test_a_large_heap_is_walked_only_when_a_thread_waits_for_a_lock(jvms):
    with resident(jvms, 21, "-Xmx4g", "-Xmn64m") as jvm:
        dump = ["dump", "threads", jvm.pid, "--count", "1", "--no-virtual", "-o", "-"]
        jvm.ask("grow")
        assert "Locked ownable synchronizers" not in jheft(*dump).stdout
        jvm.ask("contend")
        assert re.search(HELD_LOCK, jheft(*dump).stdout)


def test_a_json_dump_replaces_nothing(jvms, tmp_path):
    earlier = tmp_path / "all.1.json"
    earlier.write_text("precious")
    with resident(jvms, 21) as jvm:
        jvm.ask("virtual")
        flags = ["--count", "1", "-o", tmp_path / "all.txt"]
        with start_jheft("dump", "threads", jvm.pid, *flags) as run:
            assert earlier.name in run.finish().stderr
    assert earlier.read_text() == "precious"


def test_a_dash_means_stdout_and_the_default_name_holds_the_pid(jvms):
    with resident(jvms, 17) as jvm:
        with start_jheft("dump", "threads", jvm.pid, "--count", "1", "-o", "-") as run:
            assert run.finish().stdout.count("Full thread dump") == 1
            assert list(run.folder.iterdir()) == []
        with start_jheft("dump", "threads", jvm.pid, "--count", "1") as run:
            assert run.finish().status == 0
            [file] = run.folder.iterdir()
            assert re.fullmatch(rf"Resident-{jvm.pid}-.+\.threads\.txt", file.name, re.IGNORECASE)
