from datetime import datetime, timedelta

import pytest
from support.accuracy import assert_shares, assert_weights
from support.command import event_counts, flame, printed
from support.jfr import values_of
from support.jvms import JDKS, enable

# A sampler that waits for a core skips samples.
pytestmark = pytest.mark.alone

NAP = "Computation.nap"


@pytest.mark.parametrize("jdk", JDKS)
def test_jdk_samples_give_true_shares(jvms, jdk):
    recording = jvms.record(jdk, "Computation", "profile", "jdk.ExecutionSample#period=2 ms")
    profile = flame(recording.path, "-p", "cpu")
    assert_shares(profile, recording.truth["cpu"])
    assert profile.under(NAP) < profile.total / 100


@pytest.mark.parametrize("jdk", JDKS)
def test_a_sample_weighs_the_period_then_in_force(jvms, jdk):
    path = jvms.record(jdk, "ChangingPeriod", "profile", "jdk.ExecutionSample#period=50 ms").path
    samples = flame(path, "-p", "cpu", "--weight", "samples")
    periods = {"ChangingPeriod.sampledRarely": 50, "ChangingPeriod.sampledOften": 20}
    expected = {site: samples.under(site) * period for site, period in periods.items()}
    assert_shares(flame(path, "-p", "cpu"), expected)


# JDK 8 misses up to half of its samples at random, which is too much noise at so long a period.
@pytest.mark.parametrize("jdk", [21, 25])
def test_shares_stay_true_when_the_period_changes(jvms, jdk):
    recording = jvms.record(jdk, "ChangingPeriod", "profile", "jdk.ExecutionSample#period=50 ms")
    # This sampler sees a runnable thread even while it has no core, so the truth is elapsed time.
    assert_shares(flame(recording.path, "-p", "cpu"), recording.truth["wall"])


def test_cpu_time_samples_are_not_added_to_execution_samples(jvms):
    recording = jvms.record(
        25, "Computation", "profile", enable("jdk.CPUTimeSample", throttle="4ms")
    )
    assert {"jdk.CPUTimeSample", "jdk.ExecutionSample"} <= event_counts(recording.path).keys()
    assert_weights(flame(recording.path, "-p", "cpu"), recording.truth["cpu"])


def test_async_profiler_gives_true_cpu_time(jvms):
    recording = jvms.profile("Computation", "event=cpu,interval=5ms,wall=10ms")
    assert_weights(flame(recording.path, "-p", "cpu"), recording.truth["cpu"])


@pytest.mark.parametrize(
    "options", ["event=cpu,interval=5ms,wall=10ms", "event=wall,interval=10ms,nobatch"]
)
def test_async_profiler_gives_true_wall_time(jvms, options):
    recording = jvms.profile("Computation", options)
    assert_weights(flame(recording.path, "-p", "wall"), recording.truth["wall"])


def test_thread_state_separates_sleeping_from_running(jvms):
    recording = jvms.profile("Computation", "event=cpu,interval=5ms,wall=10ms")
    nap = {NAP: recording.truth["wall"][NAP]}
    assert_weights(flame(recording.path, "-p", "wall", "--state", "sleeping"), nap)
    runnable = flame(recording.path, "-p", "wall", "--state", "runnable")
    assert runnable.under(NAP) < nap[NAP] / 10 < runnable.under("Computation.heavy")


def test_a_batch_of_wall_samples_counts_for_its_part_inside_a_range(jvms):
    path = jvms.profile("Computation", "event=cpu,interval=5ms,wall=10ms").path
    sleeps = values_of(printed(path, "--events", "WallClockSample"), "profiler.WallClockSample")
    naps = [it for it in sleeps if it["sampledThread"]["javaName"] == "sleeper"]
    start = datetime.fromisoformat(max(naps, key=lambda it: it["samples"])["startTime"])
    begin, end = (start + timedelta(milliseconds=it) for it in (200, 700))
    profile = flame(path, "-p", "wall", "--from", begin.isoformat(), "--to", end.isoformat())
    assert_weights(profile, {NAP: 500_000_000})


def test_the_jdk_samples_at_whole_milliseconds(jvms):
    path = jvms.record(25, "ObjectSizes", "profile", "jdk.ExecutionSample#period=1900 us").path
    assert flame(path, "-p", "cpu").total == event_counts(path)["jdk.ExecutionSample"] * 1_000_000


def test_jfrsync_chunks_overlap_without_doubling(jvms):
    recording = jvms.profile("Computation", "event=cpu,interval=5ms,jfrsync=profile")
    assert "jdk.ThreadSleep" in event_counts(recording.path)
    assert_weights(flame(recording.path, "-p", "cpu"), recording.truth["cpu"])
    # Each writer has its own clock: with the wrong one, the samples would fall outside the run.
    assert_weights(
        flame(recording.path, "-p", "cpu", "--from", "0s", "--to", "60s"), recording.truth["cpu"]
    )
