"""`jheft record -- COMMAND`."""

import os
import re
import shlex
import shutil
import signal

import pytest
from support.accuracy import assert_weights
from support.command import attempt, event_counts, flame, jheft
from support.jvms import EVERY_JDK
from support.live import (
    assert_refused,
    events,
    is_private,
    resident_command,
    start_jheft,
    wait_until,
)
from support.live_names import unique_name
from support.tools import tool


@pytest.mark.parametrize("jdk", EVERY_JDK)
def test_streams_and_status_pass_through_and_stacks_are_deep(jvms, tmp_path, jdk):
    file, secret = tmp_path / "größer café 1.jfr", unique_name()
    command = resident_command(jvms, jdk)
    with start_jheft("record", "-o", file, "--", *command, env={"TOKEN": secret}) as run:
        print("echo hello\ndescend 300\nexit 7", file=run.popen.stdin)
        outcome = run.finish()
        assert list(run.folder.iterdir()) == []

    assert list(tmp_path.iterdir()) == [file]
    assert is_private(file)
    assert secret.encode() not in file.read_bytes()
    assert max(stack.count("Resident.descend") for stack in flame(file, "-p", "cpu").stacks) == 300
    assert jheft(file).stdout.splitlines()[-1] in outcome.stderr
    assert outcome.status == 7
    # Before Java 17 nothing turns off the recorder's greeting.
    greeting = r"Started recording 1\.\n\nUse jcmd .*\n" if jdk < 17 else ""
    assert re.fullmatch(greeting + "done\nhello\ndone\ndone\n", outcome.stdout)


def test_the_settings_give_true_weights(jvms, tmp_path):
    file = tmp_path / "out.jfr"
    with start_jheft("record", "-o", file, "--", *resident_command(jvms, 25)) as run:
        run.read_answer()
        truth = run.work()
        assert run.finish().status == 0
    assert {"jdk.CPUTimeSample", "jdk.ExecutionSample"} <= event_counts(file).keys()
    for profile in ("alloc", "lock", "io"):
        assert_weights(flame(file, "-p", profile), truth[profile])


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)],
    ids=["Ctrl-C", "kill"],
)
def test_signals_reach_the_jvm_and_its_recording_is_kept(jvms, tmp_path, send, number):
    file = tmp_path / "out.jfr"
    with start_jheft("record", "-o", file, "--", *resident_command(jvms, 21)) as run:
        run.read_answer()
        run.ask("mark before-the-signal")
        send(run.popen.pid, number)
        assert run.popen.wait(timeout=60) == 128 + number
    assert event_counts(file)["Resident$Mark"] == 1


@pytest.mark.parametrize("jdk", [8, 25])
def test_a_duration_ends_the_recording_and_not_the_command(jvms, tmp_path, jdk):
    file = tmp_path / "out.jfr"
    command = resident_command(jvms, jdk)
    with start_jheft("record", "--duration", "2s", "-o", file, "--", *command) as run:
        run.read_answer()
        wait_until(lambda: run.recordings() == [])
        run.ask("mark too-late")
        assert run.finish().status == 0
    counts = event_counts(file)
    assert "jdk.JVMInformation" in counts
    assert "Resident$Mark" not in counts


@pytest.mark.parametrize("jdk", [8, 11, 25])
def test_a_jvm_that_starts_after_the_duration_is_recorded_but_not_for_ever(jvms, tmp_path, jdk):
    file = tmp_path / "out.jfr"
    command = ["sh", "-c", 'sleep 1; exec "$@"', "-", *resident_command(jvms, jdk)]
    with start_jheft("record", "--duration", "500ms", "-o", file, "--", *command) as run:
        run.read_answer()
        wait_until(lambda: run.recordings() == [])
        run.ask("mark too-late")
        assert run.finish().status == 0
    assert "Resident$Mark" not in event_counts(file)


@pytest.mark.parametrize("jdk", [8, 21, 25])
def test_a_jvm_that_cannot_be_stopped_keeps_its_recording(jvms, tmp_path, jdk):
    file = tmp_path / "out.jfr"
    command = resident_command(jvms, jdk, "-XX:+DisableAttachMechanism")
    with start_jheft("record", "--duration", "2s", "-o", file, "--", *command) as run:
        run.read_answer()
        run.ask("mark in-time")
        wait_until(lambda: "RUNNING" not in [it["state"] for it in run.recordings()])
        run.ask("mark too-late")
        outcome = run.finish()
    assert outcome.status == 0, outcome.stderr
    assert [mark["text"] for mark in events(file, "Resident$Mark")] == ["in-time"]


def test_a_killed_jvm_leaves_what_it_had_flushed(jvms, tmp_path):
    file = tmp_path / "out.jfr"
    with start_jheft("record", "-o", file, "--", *resident_command(jvms, 21)) as run:
        run.read_answer()
        run.ask("mark flushed")
        run.ask("sleep 2500")
        [jvm] = run.proc(f"task/{run.pid}/children").read_text().split()
        os.kill(int(jvm), signal.SIGKILL)
        assert run.finish().status == 128 + signal.SIGKILL
    assert event_counts(file)["Resident$Mark"] == 1


def test_a_start_script_gives_one_file_for_each_jvm(jvms, tmp_path):
    old, new = (shlex.join(map(str, resident_command(jvms, jdk))) for jdk in (8, 25))
    script = f"echo 'mark one' | {old} & echo 'mark two' | {new}; wait"
    outcome = jheft("record", "-o", tmp_path / "out.jfr", "--", "/bin/sh", "-c", script)

    marks = {}
    for file in tmp_path.iterdir():
        [pid] = {event["pid"] for event in events(file, "jdk.JVMInformation")}
        assert file.name == f"out-{pid}.jfr"
        assert file.name in outcome.stderr
        assert is_private(file)
        marks[pid] = [mark["text"] for mark in events(file, "*Mark")]
    assert sorted(marks.values()) == [["one"], ["two"]]


def test_maven_is_recorded(tmp_path):
    file = tmp_path / "out.jfr"
    maven = shutil.which("mvn") or tool("conda/maven/bin/mvn")
    env = {"JAVA_HOME": str(tool("jdk21")), "PATH": os.defpath}
    with start_jheft("record", "-o", file, "--", maven, "--version", env=env) as run:
        outcome = run.finish()
    assert outcome.status == 0, outcome.stderr
    assert "Apache Maven" in outcome.stdout
    assert "classworlds" in events(file, "jdk.JVMInformation")[0]["javaArguments"]


def test_the_users_tool_options_are_kept(jvms, tmp_path):
    file, env = tmp_path / "out.jfr", {"JAVA_TOOL_OPTIONS": "-Dtheirs=kept"}
    with start_jheft("record", "-o", file, "--", *resident_command(jvms, 17), env=env) as run:
        assert run.finish().status == 0
    assert "-Dtheirs=kept" in events(file, "jdk.JVMInformation")[0]["jvmArguments"]


def test_an_existing_file_stops_the_launch(tmp_path):
    file = tmp_path / "out.jfr"
    file.write_text("precious")
    assert_refused(attempt("record", "-o", file, "--", "/bin/echo", "ran"), "--force")
    assert file.read_text() == "precious"


def test_a_command_without_a_jvm_keeps_its_status_and_leaves_no_file(tmp_path):
    outcome = attempt("record", "-o", tmp_path / "out.jfr", "--", "/bin/sh", "-c", "exit 5")
    assert outcome.status == 5
    assert "JVM" in outcome.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_missing_command_is_refused(tmp_path):
    assert_refused(attempt("record", "-o", tmp_path / "out.jfr", "--", tmp_path / "jaba"), "jaba")
    assert list(tmp_path.iterdir()) == []
