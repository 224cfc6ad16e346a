"""`gc` on every collector, against the events that `jfr` prints."""

import re
from collections import defaultdict

import pytest
from support.chunks import split_into_chunks
from support.collectors import assert_collections, gc_events
from support.command import attempt, data, jheft, printed
from support.jfr import epoch_nanos, jfr_events, nanos, values_of
from support.tools import SHOP

COLLECTORS = [
    *[(8, name) for name in ["Serial", "Parallel", "G1", "ConcMarkSweep"]],
    *[(jdk, name) for jdk in [21, 25] for name in ["Serial", "Parallel", "G1", "Shenandoah", "Z"]],
]
every_collector = pytest.mark.parametrize(("jdk", "collector"), COLLECTORS)


@every_collector
def test_collections_and_pauses(jvms, jdk, collector):
    path = jvms.collect(jdk, collector).path
    report = data("gc", path)
    assert len(report["collections"]) > 3
    assert_collections(report, gc_events(path))


@every_collector
def test_heap_before_and_after(jvms, jdk, collector):
    path = jvms.collect(jdk, collector).path
    summaries = values_of(gc_events(path), "jdk.GCHeapSummary")
    summaries.sort(key=lambda summary: epoch_nanos(summary["startTime"]))
    for collection in data("gc", path)["collections"]:
        own = [it for it in summaries if it["gcId"] == collection["gcId"]]
        before = [it["heapUsed"] for it in own if it["when"] == "Before GC"] or [None]
        after = [it["heapUsed"] for it in own if it["when"] == "After GC"] or [None]
        assert collection["heapBeforeBytes"] == before[0]
        assert collection["heapAfterBytes"] == after[-1]


def share_of_time_in(collections, nanos):
    covered = end = 0
    for start, length in sorted((it["startNanos"], it["durationNanos"]) for it in collections):
        covered += max(0, start + length - max(start, end))
        end = max(end, start + length)
    return covered / nanos


@every_collector
def test_the_allocation_rate_is_the_programs_own(jvms, jdk, collector):
    recording = jvms.collect(jdk, collector)
    allocated, took = (recording.truth[measure]["Garbage.main"] for measure in ["bytes", "nanos"])
    report = data("gc", recording.path)
    (run,) = report["runs"]
    # The program allocates nothing while the recording starts and stops.
    slowest, fastest = allocated / run["recordedNanos"] * 1e9, allocated / took * 1e9
    if run["allocationIsLowerBound"]:
        # What is allocated while the collector frees memory may go unseen.
        slowest *= 1 - share_of_time_in(report["collections"], run["recordedNanos"])
    assert 0.9 * slowest < run["allocatedBytesPerSecond"] < 1.1 * fastest


@pytest.mark.parametrize("jdk", [21, 25])
def test_a_major_collection_of_zgc_has_two_young_and_one_old(jvms, jdk):
    path = jvms.collect(jdk, "Z").path
    asked = [it for it in data("gc", path)["collections"] if it["cause"] == "System.gc()"]
    assert [(it["name"], len(it["young"]), len(it["old"]), len(it["pauses"])) for it in asked] == [
        ("ZGC Major", 2, 1, 8)
    ] * 2
    text = jheft("gc", path, "--id", str(asked[0]["gcId"])).stdout
    assert (text.count("Young collection"), text.count("Old collection")) == (2, 1)


@pytest.mark.parametrize(
    ("jdk", "collector"), [(21, "Z"), (25, "Z"), (21, "Shenandoah"), (25, "Shenandoah")]
)
def test_concurrent_time_is_no_pause(jvms, jdk, collector):
    collections = data("gc", jvms.collect(jdk, collector).path)["collections"]
    asked = [it for it in collections if it["cause"] == "System.gc()"]
    assert asked
    assert all(it["concurrent"] and it["pauseNanos"] < it["durationNanos"] for it in asked)


def test_pause_statistics():
    pauses = sorted(nanos(it["duration"]) for it in values_of(gc_events(SHOP), "jdk.GCPhasePause"))
    (run,) = data("gc", SHOP)["runs"]
    assert run["pauses"]["count"] == len(pauses) == 13
    assert run["pauses"]["p50Nanos"] == pauses[6]
    assert run["pauses"]["maxNanos"] == pauses[-1]
    assert run["pausedShare"] == pytest.approx(sum(pauses) / 10e9, rel=0.01)


def test_a_collection_across_chunks_counts_once(jvms):
    path = jvms.collect(25, "Z", "CutCollection").path
    assert_collections(data("gc", path), gc_events(path))


def test_a_collection_cut_by_the_edge_shows_what_is_known(jvms, tmp_path):
    recording = jvms.collect(25, "Z", "CutCollection").path.read_bytes()
    holders = defaultdict(list)
    for path in split_into_chunks(recording, tmp_path):
        for event in printed(path, "--events", "*GarbageCollection"):
            holders[event["values"]["gcId"]].append(path)
    parts = max(holders.values(), key=lambda paths: len(set(paths)))
    assert parts[0] != parts[-1]
    for path in [parts[0], parts[-1]]:
        assert_collections(data("gc", path), gc_events(path))


def test_pauses_count_without_the_event_that_sums_them(jvms):
    path = jvms.record(25, "Garbage", "profile", "jdk.GarbageCollection#enabled=false").path
    events = gc_events(path)
    assert not values_of(events, "jdk.GarbageCollection")
    assert values_of(events, "jdk.GCPhasePause")
    assert_collections(data("gc", path), events)


def test_the_pauses_of_two_ranges_add_up_though_one_collection_spans_both():
    pauses = [it for it in values_of(gc_events(SHOP), "jdk.GCPhasePause") if it["gcId"] == 12]
    assert len(pauses) == 2
    middle = max(pause["startTime"] for pause in pauses)
    early, late, whole = (
        data("gc", SHOP, *limits)["totalPauseNanos"]
        for limits in [("--to", middle), ("--from", middle), ()]
    )
    assert early + late == whole


def test_the_ids_of_two_jvms_never_mix(jvms, tmp_path):
    paths = [jvms.collect(25, "G1").path, jvms.collect(25, "Z").path]
    paths.sort(key=lambda path: path.stat().st_mtime)
    joined = tmp_path / "joined.jfr"
    joined.write_bytes(b"".join(path.read_bytes() for path in paths))
    report = data("gc", joined)
    assert len(report["runs"]) == 2
    for run, path in enumerate(paths, 1):
        alone = data("gc", joined, "--run", str(run))
        assert_collections(alone, gc_events(path))
        assert [it for it in report["collections"] if it["run"] == run] == alone["collections"]


def test_one_collection_shows_everything_with_its_id():
    related = [event for event in jfr_events(SHOP) if event["values"].get("gcId") == 12]
    text = jheft("gc", SHOP, "--id", "12").stdout
    for event in related:
        if event["type"].startswith("jdk.GCPhase"):
            assert event["values"]["name"] in text
        elif not event["type"].endswith("GarbageCollection"):
            assert event["type"] in text
    assert len(related) > 20


def test_phases_nest():
    text = jheft("gc", SHOP, "--id", "12").stdout
    outer, inner = (re.search(f"pause( +){name}", text) for name in ["Pause Remark", "Class Unl"])
    assert outer.start() < inner.start()
    assert len(outer[1]) < len(inner[1])


def test_an_empty_range_blames_the_filters_and_not_the_settings():
    assert jheft("gc", SHOP, "--to", "1ms").stdout == "No collection passes the filters.\n"


def test_an_unknown_id_is_an_error():
    outcome = attempt("gc", SHOP, "--id", "999")
    assert (outcome.status, outcome.stdout) == (2, "")
    assert "999" in outcome.stderr


def test_pauses_that_were_not_recorded_are_not_reported_as_none(jvms):
    """async-profiler records only the heap's size after some collections."""
    path = jvms.profile("Garbage", "event=cpu").path
    assert not values_of(gc_events(path), "jdk.GCPhasePause", "jdk.GarbageCollection")
    outcome = attempt("gc", path)
    assert "0.00% of the time" not in outcome.stdout
    assert "jdk.GarbageCollection" in outcome.stdout + outcome.stderr


def test_a_recording_without_collections_names_the_setting(jvms):
    outcome = attempt("gc", jvms.record(25, "Stacks").path)
    assert "jdk.GarbageCollection#enabled=true" in outcome.stdout + outcome.stderr
