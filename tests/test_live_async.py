"""async-profiler as the engine of `jheft record`."""

import pytest
from support.accuracy import assert_weights
from support.command import attempt, event_counts, flame, jheft, top
from support.live import (
    assert_refused,
    is_private,
    recording,
    resident,
    resident_command,
    start_jheft,
    wait_until,
)
from support.tools import TOOLS

LIBRARY, JAR = TOOLS / "libasyncProfiler.so", TOOLS / "jars/async-profiler.jar"
ENGINE = ["--engine", "async", "--lib", LIBRARY]
WALL = [*ENGINE, "--event", "wall", "--interval", "10ms"]


def sampled_threads(file):
    return {row["name"] for row in top(file, "-p", "wall", "--by", "thread")["rows"]}


@pytest.mark.parametrize("jdk", [8, 25])
def test_every_event_together_by_attach(jvms, tmp_path, jdk):
    file = tmp_path / "später café.jfr"
    with resident(jvms, jdk) as jvm:
        with recording(jvm, file, *ENGINE, "--event", "cpu,wall,alloc,lock,native"):
            jvm.await_profiler()
            truth = jvm.work()
            jvm.ask("descend 1")
        assert not jvm.is_profiled()
        jvm.assert_unharmed()

    assert is_private(file)
    assert "profiler.Malloc" in event_counts(file)
    assert flame(file, "-p", "cpu").under("Resident.descend") > 0
    assert "unregistered" in sampled_threads(file)
    for profile in ("alloc", "lock"):
        assert_weights(flame(file, "-p", profile), truth[profile])


def test_the_filter_by_attach_samples_registered_threads_alone(jvms, tmp_path):
    file = tmp_path / "out.jfr"
    with resident(jvms, 21) as jvm, recording(jvm, file, *WALL, "--filter"):
        jvm.await_profiler()
        jvm.ask("register")
        jvm.ask("sleep 700")
    assert sampled_threads(file) == {"registered"}


def test_the_filter_at_launch_samples_registered_threads_alone(jvms, tmp_path):
    file = tmp_path / "out.jfr"
    command = resident_command(jvms, 21)
    jheft("record", *WALL, "--filter", "-o", file, "--", *command, stdin=b"register\nsleep 700\n")
    assert sampled_threads(file) == {"registered"}
    assert is_private(file)


def test_a_second_run_uses_the_library_that_is_loaded(jvms, tmp_path):
    with resident(jvms, 17) as jvm:
        for name, library in [("first.jfr", JAR), ("second.jfr", LIBRARY)]:
            flags = ["--engine", "async", "--lib", library, "--event", "wall", "--duration", "1s"]
            jheft("record", jvm.pid, *flags, "-o", tmp_path / name)
            assert "registered" in sampled_threads(tmp_path / name)
        jvm.assert_unharmed()


@pytest.mark.parametrize("library", [LIBRARY, JAR], ids=["the same library", "another copy"])
def test_a_running_profiler_is_left_alone(jvms, tmp_path, library):
    theirs, file = tmp_path / "theirs.jfr", tmp_path / "out.jfr"
    with resident(jvms, 21, f"-agentpath:{LIBRARY}=start,event=wall,file={theirs}") as jvm:
        flags = ["--engine", "async", "--lib", library, "--duration", "1s", "-o", file]
        outcome = attempt("record", jvm.pid, *flags)
        assert jvm.is_profiled()
        assert_refused(outcome, "already")
    assert not file.exists()


def test_the_profiler_stops_by_itself_when_jheft_is_killed(jvms, tmp_path):
    flags = [*WALL, "--duration", "3s", "-o", tmp_path / "out.jfr"]
    with resident(jvms, 21) as jvm, start_jheft("record", jvm.pid, *flags) as recorder:
        jvm.await_profiler()
        recorder.popen.kill()
        wait_until(lambda: not jvm.is_profiled())
        jvm.remove_workspace()


def test_disabled_agent_loading_is_refused(jvms, tmp_path):
    with resident(jvms, 21, "-XX:-EnableDynamicAgentLoading") as jvm:
        outcome = attempt("record", jvm.pid, *ENGINE, "-o", tmp_path / "out.jfr")
        assert_refused(outcome, "EnableDynamicAgentLoading")
        jvm.assert_unharmed()
    assert list(tmp_path.iterdir()) == []


def launch(jvms, home, **env):
    flags = ["--engine", "async", "--event", "wall", "-o", home / "out.jfr"]
    env = {"HOME": str(home), "PATH": str(home / "bin")} | env
    with start_jheft("record", *flags, "--", *resident_command(jvms, 21), env=env) as run:
        print("sleep 200", file=run.popen.stdin)
        return run.finish()


def test_a_missing_library_is_refused_with_the_command_that_fetches_it(jvms, tmp_path):
    assert_refused(launch(jvms, tmp_path), "mvn", "tools.profiler:async-profiler")


def test_the_environment_names_the_library(jvms, tmp_path):
    assert launch(jvms, tmp_path, JHEFT_ASYNC_PROFILER=str(JAR)).status == 0
    assert "registered" in sampled_threads(tmp_path / "out.jfr")


@pytest.mark.parametrize(
    "files",
    [
        {".m2/repository/tools/profiler/async-profiler/4.5/async-profiler-4.5.jar": JAR},
        {"bin/asprof": LIBRARY, "lib/libasyncProfiler.so": LIBRARY},
    ],
    ids=["Maven", "PATH"],
)
def test_an_installed_library_is_found(jvms, tmp_path, files):
    for name, source in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(source.read_bytes())
        (tmp_path / name).chmod(0o755)
    assert launch(jvms, tmp_path).status == 0
    assert "registered" in sampled_threads(tmp_path / "out.jfr")
