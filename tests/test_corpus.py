"""Recordings from many writers, in JHEFT_CORPUS, against what other tools computed."""

import gzip
import re
import zipfile
from collections import Counter

import pyarrow.parquet as pq
import pytest
from support.chunks import split_into_chunks
from support.collectors import assert_collections
from support.command import data, event_counts, flame, jheft, printed
from support.corpus import CORPUS, RECORDINGS, references
from support.jfr import assert_same_items, epoch_nanos, jfr, jfr_events, values_of
from support.leaks import mission_control_counts

PYROSCOPE = CORPUS / "jfr/jfr-parser"
REFERENCES = references(RECORDINGS)
VERSION_0_9 = [name for name, reference in REFERENCES.items() if "File version 0.9" in reference]
RECORDER = re.compile(r"oracle/jrockit/jfr/.+/")
KAFKA = "cortex-dev-01__kafka-0__"

# Recording, our options, the expected files with the same definition, and their column.
AGREEING = [
    (KAFKA + "cpu__0", "-p cpu", "process_cpu", 0),
    (KAFKA + "cpu_lock0_alloc0__0", "-p cpu", "process_cpu", 0),
    (KAFKA + "cpu_lock0_alloc0__0", "-p alloc", "memory_alloc", 1),
    (KAFKA + "cpu_lock0_alloc0__0", "-p alloc --weight samples", "memory_alloc", 0),
    (KAFKA + "cpu_lock0_alloc0__0", "--event jdk.JavaMonitorEnter --weight samples", "mutex", 0),
    (KAFKA + "cpu_lock0_alloc0__0", "--event jdk.ThreadPark --weight samples", "block", 0),
    (KAFKA + "cpu_lock_alloc__0", "-p cpu", "process_cpu", 0),
    (KAFKA + "cpu_lock_alloc__0", "-p alloc", "memory_alloc", 1),
    ("dump1", "-p cpu", "process_cpu", 0),
    ("example", "-p cpu", "process_cpu", 0),
    ("example", "-p alloc", "memory_alloc", 1),
    ("example", "-p lock --weight samples", "mutex", 0),
    ("nativemem", "-p native", "memory_malloc", 1),
    ("new_spancontext", "-p cpu", "process_cpu", 0),
    ("wall", "-p wall", "wall", 0),
    (
        "cpool-uint64-constant-index",
        "--event jdk.ObjectAllocationOutsideTLAB --weight allocationSize",
        "memory_alloc_outside",
        1,
    ),
    (
        "event-with-type-zero",
        "--event jdk.ObjectAllocationOutsideTLAB --weight allocationSize",
        "memory_alloc_outside",
        1,
    ),
    ("event-with-type-zero", "--event jdk.ThreadPark --weight samples", "block", 0),
    ("object-allocation-sample", "--event jdk.ThreadPark --weight samples", "block", 0),
]


@pytest.mark.parametrize("name", [name for name in REFERENCES if name not in VERSION_0_9])
def test_event_totals_equal_the_manifests(name):
    assert sum(event_counts(CORPUS / name).values()) == int(
        re.match(r"events=(\d+)", REFERENCES[name])[1]
    )


def test_format_0_9_has_the_events_that_mission_control_finds():
    paths = [
        CORPUS / name for name in VERSION_0_9 if "R28" not in name
    ]  # It renames none of JRockit's.
    for path, expected in zip(paths, mission_control_counts(*paths), strict=True):
        found = event_counts(path)
        # It makes a setting of every field, where we leave out those that do not apply.
        names = {name for name in expected if name.startswith("jdk.")} - {"jdk.ActiveSetting"}
        assert {name: found.get(name) for name in names} == {name: expected[name] for name in names}


def test_jrockits_pauses_add_up_to_its_own_total():
    path = CORPUS / "jfr/jmc/transitions_R28.2.jfr"
    history = values_of(printed(path), "oracle.com.jrockit.jvm.VmGcHistory")
    first, *_, last = (float(it["oc"]["totalPausedTime"].strip("PTS")) for it in history)
    collections = data("gc", path)["collections"]
    assert [(it["name"], len(it["old"]), len(it["pauses"])) for it in collections] == [
        ("Old Collection", 1, 1)
    ] * len(history)
    later = sum(it["pauseNanos"] for it in collections[1:])
    assert later == pytest.approx((last - first) * 1e9, rel=0.01)


def test_before_version_4_async_profilers_lock_setting_is_a_threshold():
    notes = flame(PYROSCOPE / "example.jfr.gz", "-p", "lock").notes
    assert "waits under 10 ns were not recorded" in notes
    assert "estimate" not in notes


def printout_events(path):
    """Mission Control's printout, whose text is not escaped and so is no XML."""
    for name, body in re.findall(
        r'^<event name="[^"]*" path="([^"]*)">(.*?)^</event>',
        path.read_text(),
        re.DOTALL | re.MULTILINE,
    ):
        fields = dict(re.findall(r'^  <\(?(\w+)\)? name="[^"]*">(.*)</', body, re.MULTILINE))
        frames = re.findall(r'<frame method="[^#]*#([^(]*)\(.* line="(-?\d+)"', body)
        yield name, fields, [(method, int(line)) for method, line in frames]


@pytest.mark.parametrize("name", ["7u40", "8u0", "8u60"])
def test_format_0_9_equals_mission_controls_printout(name):
    path = CORPUS / f"jfr/jmc/{name}.jfr"
    ours = printed(path, "--stack-depth", "1000")
    compared = 0
    for event_type, fields, frames in printout_events(path.with_suffix(".jfr.printout.txt")):
        if event_type == "jdk.ActiveSetting" or not event_type.startswith("jdk."):
            continue
        start = int(fields.get("startTime", fields["endTime"]).split()[0])
        amounts = {
            key: int(it[1])
            for key, text in fields.items()
            if (it := re.fullmatch(r"(-?\d+) B", text))
        }

        def is_same(event, start=start, amounts=amounts, frames=frames, fields=fields):
            stack = (event.get("stackTrace") or {"frames": []})["frames"]
            # Mission Control leaves out the recorder's own frames.
            stack = [it for it in stack if not RECORDER.match(it["method"]["type"]["name"])]
            thread = event.get("eventThread") or event.get("sampledThread")
            return (
                abs(epoch_nanos(event["startTime"]) - start) < 1000
                and all((event[key] - amount) % 2**64 == 0 for key, amount in amounts.items())
                and [(it["method"]["name"], it["lineNumber"]) for it in stack] == frames
                and (not thread or thread["osName"] == fields["eventThread"])
            )

        assert any(map(is_same, values_of(ours, event_type))), (event_type, fields)
        compared += 1
    assert compared > 100


@pytest.mark.parametrize("name", REFERENCES)
def test_scrub_and_export_keep_every_profile(name, tmp_path):
    path, copy = CORPUS / name, tmp_path / "copy.jfr"
    jheft("scrub", path, copy)
    jfr("summary", copy)
    jheft("export", path, "-o", tmp_path)
    samples = pq.read_table(tmp_path / "samples.parquet").group_by("profile")
    for row in samples.aggregate([("weight", "sum")]).to_pylist():
        profile = flame(path, "-p", row["profile"])
        assert row["weight_sum"] == profile.total
        assert flame(copy, "-p", row["profile"]) == profile


def expected_leaves(recording, kind, column):
    """Their lines read `a/B.c:12;d/E.f:34 [COUNT WEIGHT]`, or `[WEIGHT]` alone."""
    leaves = Counter()
    for path in PYROSCOPE.glob(f"{recording}_[0-9]_{kind}*_expected_collapsed.txt.gz"):
        for line in gzip.decompress(path.read_bytes()).decode().splitlines():
            leaf, values = re.fullmatch(r"(?:.*;)?([^;]*):\d+ \[([\d ]+)\]", line).groups()
            leaves[leaf] += int(values.split()[column])
    return leaves


def java_methods(leaves):
    """Leaves out native frames and generated classes, which each tool spells in its own way."""
    plain = re.compile(r"[\w/$]+\.[\w$<>]+")
    generated = re.compile(r"Lambda|Generated|Proxy")
    return {
        leaf.replace("/", "."): weight
        for leaf, weight in leaves.items()
        if plain.fullmatch(leaf) and not generated.search(leaf) and not leaf.startswith("vdso.")
    }


@pytest.mark.parametrize(("recording", "options", "kind", "column"), AGREEING)
def test_profiles_equal_pyroscopes(recording, options, kind, column):
    expected = expected_leaves(recording, kind, column)
    profile = flame(PYROSCOPE / f"{recording}.jfr.gz", *options.split())
    assert profile.total == expected.total()
    methods, leaves = java_methods(expected), profile.leaves()
    assert {method: leaves[method] for method in methods} == methods


BEYOND_JFR = {
    "jfr/guance-jfr-parser/prof.jfr": "compressed in a format that neither jfr nor Python reads",
    "jfr/jmc/pid1.jfr": "jfr print fails with a ClassCastException",
} | {name: reference for name, reference in REFERENCES.items() if "refuses" in reference}
MOST_EVENTS_OF_A_TYPE = 2000  # jfr is slow, and smaller recordings have the same types.


def unpacked(name):
    """`jfr` reads only plain files, and some here are compressed under a plain name."""
    content = (CORPUS / name).read_bytes()
    if content.startswith(b"PK"):
        with zipfile.ZipFile(CORPUS / name) as archive:
            return archive.read(archive.namelist()[0])
    return gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content


@pytest.mark.parametrize("name", [name for name in REFERENCES if name not in BEYOND_JFR])
def test_print_and_gc_equal_the_jdks(name, tmp_path):
    """Chunk by chunk: `jfr` dates a whole file by its first chunk's clock, up to 0.1 s wrong."""
    for path in split_into_chunks(unpacked(name), tmp_path):
        types = [
            event_type
            for event_type, count in event_counts(path).items()
            if count <= MOST_EVENTS_OF_A_TYPE and not re.search("Checkpoint|Metadata", event_type)
        ]
        options = ("--stack-depth", "2", "--events", ",".join(types))
        expected = jfr_events(path, *options)
        assert_same_items(printed(path, *options), expected)

        expected = [it | {"type": it["type"].removeprefix("com.oracle.")} for it in expected]
        if any(event["type"] == "jdk.GarbageCollection" for event in expected):
            assert_collections(data("gc", path), expected)
