import pytest
from support.accuracy import assert_nothing_else, assert_weights
from support.command import event_counts, flame, jheft, top
from support.jvms import JDKS, enable, parse_truth

TLABS = enable("jdk.ObjectAllocationInNewTLAB", "jdk.ObjectAllocationOutsideTLAB")
SAMPLES = enable("jdk.ObjectAllocationSample", throttle="1000/s")
HUGE, TINY = "Allocations.hugeArrays", "Allocations.tinyArrays"


def assert_true_bytes(recording):
    profile = flame(recording.path, "-p", "alloc")
    assert_weights(profile, recording.truth["bytes"])
    assert_nothing_else(profile, recording.truth["bytes"])


@pytest.mark.parametrize("jdk", JDKS)
def test_tlab_events_give_true_bytes(jvms, jdk):
    assert_true_bytes(jvms.record(jdk, "Allocations", TLABS))


@pytest.mark.parametrize("jdk", [21, 25])
def test_samples_give_true_bytes(jvms, jdk):
    assert_true_bytes(jvms.record(jdk, "Allocations", "profile", SAMPLES))


@pytest.mark.parametrize("jdk", [21, 25])
def test_both_families_together_are_not_doubled(jvms, jdk):
    recording = jvms.record(jdk, "Allocations", TLABS, SAMPLES)
    assert {"jdk.ObjectAllocationSample", "jdk.ObjectAllocationInNewTLAB"} <= event_counts(
        recording.path
    ).keys()
    assert_true_bytes(recording)


@pytest.mark.parametrize("jdk", [21, 25])
def test_bytes_from_before_the_recording_stay_out_across_chunks(jvms, jdk):
    assert_true_bytes(jvms.record(jdk, "Allocations head-start", "profile", SAMPLES))


def test_bytes_from_before_the_recording_stay_out_without_thread_statistics(jvms):
    assert_true_bytes(jvms.record(25, "Allocations head-start", SAMPLES))


@pytest.mark.parametrize("jdk", [21, 25])
def test_virtual_threads_do_not_inherit_their_carriers_past(jvms, jdk):
    assert_true_bytes(jvms.record(jdk, "VirtualAllocations", "profile", SAMPLES))


def test_async_profiler_gives_true_bytes(jvms):
    assert_true_bytes(jvms.profile("Allocations", "alloc=128k"))


def test_objects_as_large_as_async_profilers_interval_are_not_undercounted(jvms):
    assert_true_bytes(jvms.profile("ObjectSizes", "alloc=128k"))


def test_async_profiler_on_java_8_keeps_one_tlab_for_each_interval(jvms):
    assert_true_bytes(jvms.profile("ObjectSizes", "alloc=1m", 8, "-XX:-FastTLABRefill"))


def test_java_8_misses_what_c1_allocates_unless_jheft_launches_it(jvms, tmp_path):
    assert (
        "lower bound" in flame(jvms.record(8, "ObjectSizes", "profile").path, "-p", "alloc").notes
    )
    file = tmp_path / "launched.jfr"
    command = jvms.command(8, "ObjectSizes", "-XX:TieredStopAtLevel=1")
    truth = parse_truth(jheft("record", "-o", file, "--", *command).stdout)
    profile = flame(file, "-p", "alloc")
    assert_weights(profile, truth["bytes"])
    assert "lower bound" not in profile.notes


def test_bytes_and_samples_rank_the_sites_differently(jvms):
    path = jvms.record(25, "Allocations", TLABS).path
    by_bytes = top(path, "-p", "alloc", "--by", "method")["rows"]
    by_samples = top(path, "-p", "alloc", "--by", "method", "--weight", "samples")["rows"]
    assert [row["name"] for row in by_bytes[:2]] == [HUGE, TINY]
    assert [row["name"] for row in by_samples[:2]] == [TINY, HUGE]


def test_targets_are_the_allocated_classes(jvms):
    recording = jvms.record(25, "Allocations", TLABS)
    truth = recording.truth["bytes"]
    assert_weights(
        flame(recording.path, "-p", "alloc", "--targets"),
        {"byte[]": truth[HUGE], "long[]": truth[TINY]},
    )
