"""What is wrong with the measurement is listed apart, with a way to record better."""

import os
import sys
from contextlib import ExitStack

import pytest
from support.faults import caveats, report
from support.lab import DEBUGGER
from support.live import started
from support.tools import SHOP


def caveat(file, rule, *flags):
    found = report(file, *flags)
    assert rule in caveats(found)
    assert rule not in [it["rule"] for it in found["findings"]]
    assert caveats(found)[rule]["advice"]
    return caveats(found)[rule]


def brief(lab, program, *options, settings="profile", jdk=21):
    return lab.record(jdk, program, settings, *options, seconds=1, warm_up=0)


def test_a_sound_recording_has_none_of_these():
    unfounded = {"debugger", "limited-compilation", "truncated-stacks", "few-samples"}
    unfounded |= {"no-thread-dump", "unsampled-cpu"}
    assert unfounded.isdisjoint(caveats(report(SHOP)))


def test_a_deadlock_that_no_dump_shows(lab):
    settings = "profile,jdk.ThreadDump#enabled=false"
    caveat(lab.record(21, "depot.Forklifts", settings, seconds=3), "no-thread-dump")


@pytest.mark.alone
def test_cpu_that_the_sampler_cannot_see(lab):
    file = lab.record(21, "Lookout", "profile", seconds=4)
    caveat(file, "unsampled-cpu")
    assert "critical" not in [it["severity"] for it in report(file)["findings"]]


def test_a_cold_start(lab):
    caveat(brief(lab, "healthy.Sunrise"), "cold-start")


@pytest.mark.parametrize("jdk", [8, 25])
def test_a_debugger(lab, jdk):
    caveat(brief(lab, "healthy.Dormant", DEBUGGER, jdk=jdk), "debugger")


@pytest.mark.parametrize("option", ["-Xint", "-XX:TieredStopAtLevel=1"])
def test_limited_compilation(lab, option):
    assert option in str(caveat(brief(lab, "healthy.Dormant", option), "limited-compilation"))


def test_a_busy_host(lab):
    with ExitStack() as neighbours:
        for _ in range(os.cpu_count()):
            neighbours.enter_context(started("nice", sys.executable, "-c", "while True: pass"))
        file = lab.record(21, "healthy.Dormant", "profile", seconds=3, warm_up=0)
    caveat(file, "busy-host")


def test_too_few_samples(lab):
    settings = "profile,jdk.ExecutionSample#period=200ms"
    caveat(lab.record(21, "Gala", settings, seconds=2), "few-samples")


def test_truncated_stacks(lab):
    file = brief(lab, "Timetable", "-XX:FlightRecorderOptions=stackdepth=4")
    assert "stackdepth" in caveat(file, "truncated-stacks")["advice"]


def test_throttled_events(lab):
    settings = "profile,jdk.SocketRead#throttle=30/s,jdk.SocketRead#threshold=0ms"
    file = lab.record(25, "geo.routing.Dispatcher", settings, seconds=4)
    assert "jdk.SocketRead" in str(caveat(file, "lost-events"))


@pytest.mark.parametrize(
    ("event", "subject"),
    [("jdk.JavaMonitorEnter", "JavaMonitorEnter"), ("jdk.ExecutionSample", "hot methods")],
)
def test_an_event_that_is_switched_off(lab, event, subject):
    file = brief(lab, "com.harbor.dock.Harbor", settings=f"profile,{event}#enabled=false")
    assert any(
        subject in it["title"] for it in report(file)["caveats"] if it["rule"] == "event-off"
    )
    assert not any(subject in it["title"] for it in report(SHOP)["caveats"])
