"""jheft never ends a process, and leaves nothing behind in one."""

import signal
import sys
from pathlib import Path

import pytest
from support.command import attempt, event_counts, jheft
from support.live import (
    assert_refused,
    listed,
    ready,
    recording,
    resident,
    resident_command,
    start_jheft,
    started,
    wait_until,
)

# Answers as Resident does. With an argument it catches SIGQUIT in order to exit, as nginx does.
NOT_A_JVM = """
import signal, sys
if sys.argv[1:]:
    signal.signal(signal.SIGQUIT, lambda *_: sys.exit(3))
print("done", flush=True)
for line in sys.stdin:
    print(line.split()[1], "done", sep="\\n", flush=True)
"""


def assert_every_command_refuses(process, folder, *words):
    for command in (["record"], ["dump", "threads"], ["dump", "heap"]):
        assert_refused(attempt(*command, process.pid, "-o", folder / "output"), *words)
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("arguments", [[], ["catch"]], ids=["plain", "catches SIGQUIT"])
def test_a_process_that_is_no_jvm_is_refused(tmp_path, arguments):
    with ready(sys.executable, "-c", NOT_A_JVM, *arguments) as process:
        assert_every_command_refuses(process, tmp_path, process.pid, "JVM", "jheft ps")
        assert process.pid not in listed()
        process.assert_unharmed()


@pytest.mark.parametrize("jdk", [8, 25])
def test_a_jvm_that_is_just_starting_is_refused(jvms, tmp_path, jdk):
    # The JVM waits, with no signal handler yet, until its pause file is deleted.
    with started(*resident_command(jvms, jdk, "-XX:+PauseAtStartup")) as jvm:
        pause = jvm.folder / f"vm.paused.{jvm.pid}"
        wait_until(pause.exists)
        outcome = attempt("record", jvm.pid, "-o", tmp_path / "out.jfr")
        pause.unlink()
        assert jvm.read_answer() == []
        jvm.assert_unharmed()
    assert_refused(outcome, "starting")


@pytest.mark.parametrize("jdk", [8, 25])
def test_xrs_is_reached_through_its_socket_and_refused_without_it(jvms, tmp_path, jdk):
    with resident(jvms, jdk, "-Xrs") as jvm:
        socket = Path(f"/tmp/.java_pid{jvm.pid}")
        wait_until(socket.exists)
        assert listed()[jvm.pid]["attachable"]
        assert '"main"' in jheft("dump", "threads", jvm.pid, "--count", "1", "-o", "-").stdout

        socket.unlink()
        entry = listed()[jvm.pid]
        assert_every_command_refuses(jvm, tmp_path, "-Xrs")
        jvm.assert_unharmed()
        jvm.finish()
    assert not entry["attachable"]


@pytest.mark.parametrize(
    ("jdk", "options"), [(8, []), (25, []), (21, ["-XX:-UsePerfData"]), (17, ["-Xrs"])], ids=str
)
def test_disabled_attach_is_refused(jvms, tmp_path, jdk, options):
    with resident(jvms, jdk, "-XX:+DisableAttachMechanism", *options) as jvm:
        entry = listed()[jvm.pid]
        assert not entry["attachable"]
        assert "DisableAttachMechanism" in entry["obstacle"]
        assert_every_command_refuses(jvm, tmp_path, "DisableAttachMechanism", "jheft record --")
        jvm.assert_unharmed()
        jvm.finish()


@pytest.mark.parametrize(("jdk", "number"), [(8, signal.SIGINT), (25, signal.SIGTERM)])
def test_a_signal_keeps_what_was_recorded(jvms, tmp_path, jdk, number):
    file = tmp_path / "out.jfr"
    with (
        resident(jvms, jdk) as jvm,
        start_jheft("record", jvm.pid, "--duration", "1h", "-o", file) as recorder,
    ):
        jvm.await_recordings()
        jvm.ask("mark before-the-signal")
        recorder.popen.send_signal(number)
        outcome = recorder.finish()
        assert outcome.status == 0, outcome.stderr
        assert event_counts(file)["Resident$Mark"] == 1
        assert jvm.recordings() == []
        assert list(tmp_path.iterdir()) == [file]
        jvm.assert_unharmed()


def test_ctrl_c_during_the_delay_leaves_nothing(jvms, tmp_path):
    with (
        resident(jvms, 21) as jvm,
        start_jheft("record", jvm.pid, "--delay", "1h", "-o", tmp_path / "out.jfr") as recorder,
    ):
        jvm.ask("sleep 1000")
        recorder.interrupt()
        assert jvm.recordings() == []
        assert list(tmp_path.iterdir()) == []
        jvm.assert_unharmed()


def test_a_jvm_that_exits_early_leaves_its_recording(jvms, tmp_path):
    file = tmp_path / "out.jfr"
    with (
        resident(jvms, 21) as jvm,
        start_jheft("record", jvm.pid, "--duration", "1h", "-o", file) as recorder,
    ):
        jvm.await_recordings()
        jvm.ask("mark last-words")
        jvm.finish()
        outcome = recorder.finish()
        assert outcome.status == 0, outcome.stderr
        assert event_counts(file)["Resident$Mark"] == 1
        assert jvm.leftovers() == []


def test_the_recording_is_bounded_when_jheft_is_killed(jvms, tmp_path):
    with (
        resident(jvms, 21) as jvm,
        start_jheft("record", jvm.pid, "--duration", "3s", "-o", tmp_path / "out.jfr") as recorder,
    ):
        [ours] = jvm.await_recordings()
        recorder.popen.kill()
        assert ours["duration"] != "null"
        assert int(ours["maxSize"]) > 0
        wait_until(lambda: jvm.recordings() == [])
        jvm.remove_workspace()


@pytest.mark.parametrize("jdk", [8, 25])
def test_another_recording_keeps_running_at_the_profile_thresholds(jvms, tmp_path, jdk):
    theirs = "-XX:StartFlightRecording=name=theirs,settings=profile"
    with (
        resident(jvms, jdk, theirs) as jvm,
        start_jheft("record", jvm.pid, "--duration", "1h", "-o", tmp_path / "out.jfr") as recorder,
    ):
        profile, ours = jvm.await_recordings(2)
        outcome = recorder.interrupt()
        assert outcome.status == 0, outcome.stderr
        assert "profile" in outcome.stderr
        assert jvm.recordings() == [profile]

    for event in ("JavaMonitorEnter", "ThreadPark", "SocketRead", "SocketWrite", "FileRead"):
        assert ours[f"jdk.{event}#threshold"] == profile[f"jdk.{event}#threshold"]


def test_two_runs_of_jheft_do_not_stop_each_other(jvms, tmp_path):
    first, second = tmp_path / "first.jfr", tmp_path / "second.jfr"
    with resident(jvms, 17) as jvm, recording(jvm, first):
        running = jvm.await_recordings()
        jheft("record", jvm.pid, "--duration", "1s", "-o", second)
        assert jvm.recordings() == running
        jvm.ask("mark after-the-second")
    assert event_counts(first)["Resident$Mark"] == 1
    assert "Resident$Mark" not in event_counts(second)


@pytest.mark.parametrize(
    "command",
    [["record", "--duration", "1s"], ["dump", "threads", "--count", "1"], ["dump", "heap"]],
    ids=" ".join,
)
def test_a_file_is_replaced_only_with_force(jvms, tmp_path, command):
    file = tmp_path / "evidence"
    file.write_text("precious")
    file.chmod(0o644)
    with resident(jvms, 21) as jvm:
        assert_refused(attempt(*command, jvm.pid, "-o", file), "evidence", "--force")
        assert file.read_text() == "precious"
        jheft(*command, jvm.pid, "-o", file, "--force")
    assert file.stat().st_size > 1000
    assert file.stat().st_mode & 0o777 == 0o600


def test_a_missing_folder_is_refused_before_recording(jvms, tmp_path):
    with resident(jvms, 21) as jvm:
        file = tmp_path / "missing/out.jfr"
        assert_refused(attempt("record", jvm.pid, "--duration", "1h", "-o", file), "missing")
        assert jvm.recordings() == []
        jvm.assert_unharmed()
