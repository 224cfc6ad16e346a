"""JVMs that are hard to reach: a bare JRE, another user's, a container's, one without perf data."""

import os
import pwd
import shutil
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from support.command import BINARY, attempt, event_counts, jheft
from support.live import assert_refused, is_private, listed, ready, resident, start_jheft, started
from support.live_names import resident_jar, unique_name
from support.tools import tool

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
NOBODY = pwd.getpwnam("nobody")
AS_NOBODY = {"user": NOBODY.pw_uid, "group": NOBODY.pw_gid, "extra_groups": []}
GERMAN = {"PATH": "", "LC_ALL": "de_DE.UTF-8"}


@pytest.fixture(scope="module")
def public(jvms):
    """Two runtimes and a program that every user can read, under a path with spaces."""
    with TemporaryDirectory(prefix="Program Files ", dir="/var/tmp") as name:
        folder = Path(name)
        folder.chmod(0o755)
        shutil.copytree(tool("jdk8/jre"), folder / "8")
        unused = shutil.ignore_patterns("src.zip", "jmods", "legal", "man", "jcmd")
        shutil.copytree(tool("jdk25"), folder / "25", ignore=unused)
        resident_jar(jvms, folder / "my app.jar").chmod(0o644)
        yield folder


def java(public, jdk, *options):
    return [public / f"{jdk}/bin/java", *options, "-jar", public / "my app.jar"]


def assert_every_command_works(target, folder, env=None):
    flight, profiler, threads, heap = (
        folder / name
        for name in ["Aufzeichnung für 100% 🙂.jfr", "a.jfr", "fäden.txt", "h é.hprof"]
    )
    engine = ["--engine", "async", "--event", "wall", "--lib", tool("libasyncProfiler.so")]
    for arguments in [
        ["record", target, "--duration", "1s", "-o", flight],
        ["record", target, "--duration", "1s", *engine, "-o", profiler],
        ["dump", "threads", target, "--count", "1", "-o", threads],
        ["dump", "heap", target, "-o", heap],
    ]:
        with start_jheft(*arguments, env=env) as run:
            outcome = run.finish()
        assert outcome.status == 0, (arguments, outcome.stderr)
    assert "jdk.JVMInformation" in event_counts(flight)
    assert "profiler.WallClockSample" in event_counts(profiler)
    assert '"unregistered"' in threads.read_text()
    assert heap.read_bytes().startswith(b"JAVA PROFILE 1.0.")
    assert all(map(is_private, folder.iterdir()))


def test_a_bare_german_jre_8_with_an_empty_path(public, tmp_path):
    # The properties make the JVM German on a machine that lacks the locale's files.
    command = java(public, 8, "-Duser.language=de", "-Duser.country=DE")
    assert not (public / "8/bin/jcmd").exists()
    with ready(*command, env=GERMAN) as jvm:
        assert "my app.jar" in listed()[jvm.pid]["main"]
        assert_every_command_works(jvm.pid, tmp_path, env=GERMAN)
        assert jvm.recordings() == []
        jvm.assert_unharmed()

    file = tmp_path / "später.jfr"
    with start_jheft("record", "-o", file, "--", *command, env=GERMAN) as run:
        assert run.finish().status == 0
    assert "jdk.JVMInformation" in event_counts(file)


@pytest.mark.parametrize(
    ("jdk", "option"), [(11, "-XX:-UsePerfData"), (25, "-XX:+PerfDisableSharedMem")]
)
def test_a_jvm_without_perf_data(jvms, tmp_path, jdk, option):
    with resident(jvms, jdk, option) as jvm:
        entry = listed()[jvm.pid]
        assert (entry["main"], entry["attachable"]) == ("Resident", True)
        jheft("record", jvm.pid, "--duration", "1s", "-o", tmp_path / "out.jfr")
        jvm.assert_unharmed()
    assert "jdk.JVMInformation" in event_counts(tmp_path / "out.jfr")


@needs_root
@pytest.mark.parametrize("jdk", [8, 25])
def test_root_reaches_another_users_jvm(public, tmp_path, jdk):
    with ready(*java(public, jdk), **AS_NOBODY) as jvm:
        entry = listed()[jvm.pid]
        assert (entry["user"], entry["attachable"]) == ("nobody", True)
        assert_every_command_works(jvm.pid, tmp_path)
        jvm.assert_unharmed()


@needs_root
def test_a_user_is_refused_another_users_jvm(jvms, public):
    binary = shutil.copy(BINARY, public)
    with resident(jvms, 21) as jvm:
        with started(binary, "dump", "threads", jvm.pid, "-o", "-", **AS_NOBODY) as run:
            assert_refused(run.finish(), "another user", "root")
        jvm.assert_unharmed()


@contextmanager
def contained(*command, tmp_size="256m"):
    """A JVM that is process 1 of its own namespace, with a /tmp that only it sees."""
    script = f'mount -t tmpfs -o size={tmp_size} none /tmp && cd / && exec "$@"'
    unshare = ["unshare", "--pid", "--fork", "--mount-proc", "sh", "-c", script, "sh"]
    with ready(*unshare, *command, env={"PATH": os.defpath}) as jvm:
        jvm.pid = jvm.proc(f"task/{jvm.pid}/children").read_text().strip()
        yield jvm


def files_of_others(jvm):
    """What is in the container's /tmp, apart from the JVM's own socket, perf data and chunks."""
    own = (".java_pid", "hsperfdata_", "20")
    return [file for file in jvm.proc("root/tmp").iterdir() if not file.name.startswith(own)]


@needs_root
@pytest.mark.parametrize("jdk", [8, 25])
def test_a_jvm_in_its_own_namespaces(jvms, public, tmp_path, jdk):
    name = unique_name()
    jar = resident_jar(jvms, public / f"{name}.jar")
    with contained(public / f"{jdk}/bin/java", "-jar", jar) as jvm:
        assert jvm.proc("status").read_text().count(f"NSpid:\t{jvm.pid}\t1\n") == 1
        entry = listed()[jvm.pid]
        assert name in entry["main"]
        assert str(jdk) in entry["version"]
        assert_every_command_works(name, tmp_path)
        assert files_of_others(jvm) == []
        assert not jvm.proc("root/.attach_pid1").exists()
        assert jvm.recordings() == []


@needs_root
def test_a_heap_dump_that_would_fill_the_disk_is_refused(public, tmp_path):
    with contained(*java(public, 25), tmp_size="512k") as jvm:
        outcome = attempt("dump", "heap", jvm.pid, "-o", tmp_path / "heap.hprof")
        assert_refused(outcome, "free")
        assert files_of_others(jvm) == []
    assert list(tmp_path.iterdir()) == []
