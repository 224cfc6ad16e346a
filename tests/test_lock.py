import pytest
from support.accuracy import assert_nothing_else, assert_weights
from support.command import event_counts, flame
from support.jvms import JDKS


@pytest.mark.parametrize("jdk", JDKS)
def test_monitors_and_reentrant_locks_weigh_their_waiting_time(jvms, jdk):
    recording = jvms.record(jdk, "Locks", "profile")
    assert_weights(flame(recording.path, "-p", "lock"), recording.truth["nanos"])


@pytest.mark.parametrize("jdk", JDKS)
def test_idle_pools_and_object_wait_are_not_contention(jvms, jdk):
    recording = jvms.record(jdk, "Locks", "profile")
    counts = event_counts(recording.path)
    assert counts["jdk.JavaMonitorWait"] > 10
    assert counts["jdk.ThreadPark"] > 20

    profile = flame(recording.path, "-p", "lock")
    assert profile.under("Locks.waitForSignal") == 0
    assert profile.under("java.util.concurrent.ThreadPoolExecutor.getTask") == 0
    assert_nothing_else(profile, recording.truth["nanos"])


def test_a_threshold_makes_a_lower_bound(jvms):
    assert "lower bound" in flame(jvms.record(25, "Locks", "profile").path, "-p", "lock").notes


def test_targets_are_the_lock_classes(jvms):
    recording = jvms.record(25, "Locks", "profile")
    truth = recording.truth["nanos"]
    expected = {
        "Locks$Vault": truth["Locks.enterMonitor"],
        "java.util.concurrent.locks.ReentrantLock$NonfairSync": truth["Locks.acquireLock"],
    }
    assert_weights(flame(recording.path, "-p", "lock", "--targets"), expected)


def test_async_profiler_gives_true_waiting_time(jvms):
    recording = jvms.profile("Locks", "lock=1ms")
    profile = flame(recording.path, "-p", "lock")
    assert_weights(profile, recording.truth["nanos"])
    assert_nothing_else(profile, recording.truth["nanos"])
