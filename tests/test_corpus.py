"""Recordings from many writers, in JHEFT_CORPUS, against what other tools computed."""

import csv
import gzip
import os
import re
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from support.chunks import split_into_chunks
from support.collectors import assert_collections
from support.command import attempt, data, event_counts, flame, printed
from support.jfr import assert_same_items, jfr_events

CORPUS = Path(os.environ["JHEFT_CORPUS"])
PYROSCOPE = CORPUS / "jfr/jfr-parser"
REFERENCES = {
    row["file"]: row["reference"]
    for row in csv.DictReader((CORPUS / "MANIFEST.tsv").read_text().splitlines(), delimiter="\t")
    if re.search(r"\.jfr(\.gz|\.zip)?$", row["file"])
}
VERSION_0_9 = [name for name, reference in REFERENCES.items() if "File version 0.9" in reference]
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


@pytest.mark.parametrize("name", VERSION_0_9)
def test_format_0_9_is_refused_by_name(name):
    outcome = attempt("summary", CORPUS / name)
    assert outcome.status == 2
    assert "0.9" in outcome.stderr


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

        for event in expected:
            event["type"] = event["type"].removeprefix("com.oracle.")
        if any(event["type"] == "jdk.GarbageCollection" for event in expected):
            assert_collections(data("gc", path), expected)
