"""`jheft ps`, and `jheft record` by attach."""

import getpass
import re
import sys
from pathlib import Path

import pytest
from support.accuracy import assert_weights
from support.command import attempt, event_counts, flame, jheft
from support.jvms import EVERY_JDK
from support.live import (
    assert_refused,
    events,
    is_private,
    listed,
    ready,
    recording,
    resident,
    start_jheft,
    started,
)
from support.live_names import resident_jar, unique_name
from support.tools import jdk_output, jdk_tool

ONLY_PARKS = """<?xml version="1.0" encoding="UTF-8"?>
<configuration version="2.0">
  <event name="jdk.ThreadPark">
    <setting name="enabled">true</setting>
    <setting name="threshold">0 ms</setting>
  </event>
</configuration>
"""


@pytest.mark.parametrize("jdk", EVERY_JDK)
def test_ps_describes_a_jvm_without_attaching(jvms, jdk):
    with resident(jvms, jdk) as jvm:
        entry = listed()[jvm.pid]
        assert (entry["main"], entry["user"]) == ("Resident", getpass.getuser())
        assert re.match(rf"(1\.)?{jdk}\b", entry["version"])
        assert 0 <= entry["uptimeSeconds"] < 90
        assert (entry["attachable"], entry["obstacle"]) == (True, None)
        assert re.search(rf"^ *{jvm.pid} .*Resident", jheft("ps").stdout, re.MULTILINE)
        assert not Path(f"/tmp/.java_pid{jvm.pid}").exists()


def test_ps_ignores_the_perf_data_of_a_dead_jvm(jvms):
    with resident(jvms, 21) as jvm:
        jvm.popen.kill()
        jvm.finish()
        assert jvm.pid not in listed()


@pytest.mark.parametrize("jdk", EVERY_JDK)
def test_the_default_settings_give_true_weights_and_hold_no_secrets(jvms, tmp_path, jdk):
    file, secret, neighbour = tmp_path / "out.jfr", unique_name(), unique_name()
    with (
        started(sys.executable, "-c", "input()", neighbour),
        resident(jvms, jdk, env={"TOKEN": secret}) as jvm,
    ):
        with recording(jvm, file):
            [settings] = jvm.await_recordings()
            truth = jvm.work()
            jvm.ask("descend 1")
        assert jvm.recordings() == []
        jvm.assert_unharmed()

    assert is_private(file)
    assert secret.encode() not in file.read_bytes()
    assert neighbour.encode() not in file.read_bytes()
    counts = event_counts(file)
    assert not {"jdk.InitialEnvironmentVariable", "jdk.SystemProcess"} & counts.keys()
    assert "jdk.ExecutionSample" in counts
    assert (settings["jdk.ThreadDump#enabled"], settings["jdk.ThreadDump#period"]) == (
        "true",
        "10s",
    )
    assert ("jdk.CPUTimeSample" in counts) == (jdk == 25)
    assert flame(file, "-p", "cpu").under("Resident.descend") > 0
    for profile in ("alloc", "lock", "io"):
        assert_weights(flame(file, "-p", profile), truth[profile])


def test_a_name_is_enough(jvms, tmp_path):
    name = unique_name()
    jar = resident_jar(jvms, tmp_path / f"{name}.jar")
    with (
        ready(jdk_tool(21, "java"), "-jar", jar) as jvm,
        start_jheft("record", name[:-4], "--duration", "1s") as recorder,
    ):
        outcome = recorder.finish()
        assert outcome.status == 0, outcome.stderr
        [file] = recorder.folder.iterdir()
        assert re.fullmatch(rf"{name}.*-{jvm.pid}-.+\.jfr", file.name)
        assert file.name in outcome.stderr
        assert outcome.stdout.splitlines()[1:] == jheft(file).stdout.splitlines()[1:]
        assert [event["pid"] for event in events(file, "jdk.JVMInformation")] == [int(jvm.pid)]
        check = jdk_output(21, "jcmd", jvm.pid, "JFR.check")
        assert "No available recordings" in check


def test_an_ambiguous_name_lists_the_jvms_and_does_nothing(jvms, tmp_path):
    name = unique_name()
    command = [jdk_tool(21, "java"), "-jar", resident_jar(jvms, tmp_path / f"{name}.jar")]
    with ready(*command) as first, ready(*command) as second:
        assert_refused(attempt("record", name, "-o", tmp_path / "out.jfr"), first.pid, second.pid)
        for jvm in (first, second):
            assert not Path(f"/tmp/.java_pid{jvm.pid}").exists()


def test_an_unknown_name_is_refused():
    name = unique_name()
    assert_refused(attempt("record", name), name, "jheft ps")


def test_the_delay_stays_out_of_the_recording(jvms, tmp_path):
    file = tmp_path / "out.jfr"
    with resident(jvms, 21) as jvm, recording(jvm, file, "--delay", "3s"):
        jvm.ask("sleep 1500")
        assert "RUNNING" not in [each["state"] for each in jvm.recordings()]
        jvm.await_recordings()


def test_truncated_stacks_are_reported(jvms, tmp_path):
    file = tmp_path / "out.jfr"
    # Once a recording has run, the JVM keeps its depth of 64 frames.
    with resident(jvms, 21, "-XX:StartFlightRecording") as jvm, recording(jvm, file):
        jvm.await_recordings(2)
        jvm.ask("descend 300")
    assert "stackdepth=" in flame(file, "-p", "cpu").notes


@pytest.mark.parametrize("jdk", [8, 25])
def test_a_settings_file_and_overrides_apply(jvms, tmp_path, jdk):
    file, settings = tmp_path / "out.jfr", tmp_path / "nur Pausen für mich.jfc"
    settings.write_text(ONLY_PARKS)
    flags = ["--settings", settings, "--set", "jdk.ThreadSleep#enabled=true"]
    with resident(jvms, jdk) as jvm, recording(jvm, file, *flags):
        jvm.await_recordings()
        jvm.ask("sleep 200")
    counts = event_counts(file)
    assert {"jdk.ThreadPark", "jdk.ThreadSleep"} <= counts.keys()
    assert "jdk.JVMInformation" not in counts


@pytest.mark.parametrize(("jdk", "preset", "period"), [(11, "default", 20), (21, "profile", 10)])
def test_the_jdks_presets_take_overrides(jvms, tmp_path, jdk, preset, period):
    flags = ["--settings", preset, "--set", "jdk.ThreadPark#threshold=7ms"]
    with resident(jvms, jdk) as jvm, recording(jvm, tmp_path / "out.jfr", *flags):
        [settings] = jvm.await_recordings()
    assert settings["jdk.ExecutionSample#period"] == f"{period} ms"
    assert settings["jdk.ThreadPark#threshold"].replace(" ", "") == "7ms"


@pytest.mark.parametrize(
    "flags",
    [["--set", "threshold"], ["--settings", "missing.jfc"], ["--duration", "soon"]],
    ids=" ".join,
)
def test_bad_flags_are_refused(jvms, tmp_path, flags):
    with resident(jvms, 21) as jvm:
        assert_refused(attempt("record", jvm.pid, "-o", tmp_path / "out.jfr", *flags), flags[1])
        assert jvm.recordings() == []
        jvm.assert_unharmed()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("jdk", [8, 25])
def test_last_saves_the_past_and_leaves_the_recording_running(jvms, tmp_path, jdk):
    file = tmp_path / "out.jfr"
    with resident(jvms, jdk, "-XX:StartFlightRecording=name=theirs") as jvm:
        before = jvm.await_recordings()
        jvm.ask("mark past")
        jheft("record", jvm.pid, "--last", "5m", "-o", file)
        assert jvm.recordings() == before
        jvm.assert_unharmed()
    assert event_counts(file)["Resident$Mark"] == 1
    assert is_private(file)


@pytest.mark.parametrize("flags", [["--last", "5m"], ["--duration", "1s"]], ids=" ".join)
@pytest.mark.parametrize("jdk", [8, 25])
def test_another_recording_brings_in_no_secrets(jvms, tmp_path, jdk, flags):
    file, secret, neighbour = tmp_path / "out.jfr", unique_name(), unique_name()
    with (
        started(sys.executable, "-c", "input()", neighbour),
        resident(jvms, jdk, "-XX:StartFlightRecording=name=theirs", env={"TOKEN": secret}) as jvm,
    ):
        jheft("record", jvm.pid, *flags, "-o", file)
    assert [text for text in (secret, neighbour) if text.encode() in file.read_bytes()] == []
    assert events(file, "jdk.JVMInformation")


def test_last_leaves_out_older_chunks(jvms, tmp_path):
    file = tmp_path / "out.jfr"
    with resident(jvms, 21, "-XX:StartFlightRecording") as jvm:
        jvm.ask("mark old")
        # Saving ends the current chunk.
        jheft("record", jvm.pid, "--last", "5m", "-o", tmp_path / "earlier.jfr")
        jvm.ask("sleep 2500")
        jvm.ask("mark new")
        jheft("record", jvm.pid, "--last", "2s", "-o", file)
    assert [mark["text"] for mark in events(file, "*Mark")] == ["new"]


def test_last_needs_a_running_recording(jvms, tmp_path):
    with resident(jvms, 21) as jvm:
        outcome = attempt("record", jvm.pid, "--last", "5m", "-o", tmp_path / "out.jfr")
        assert_refused(outcome, "recording")
        jvm.assert_unharmed()
    assert list(tmp_path.iterdir()) == []
