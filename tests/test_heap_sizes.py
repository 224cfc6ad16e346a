"""Counts and sizes against the JVM's own GC.class_histogram."""

import pytest
from support.heaps import (
    HIERARCHY_CLASSES,
    heap,
    hierarchies,
    jcmd,
    jvm_histogram,
    our_histogram,
)
from support.live import ready

WIDE = "-XX:-UseCompressedOops"
COMPACT = "-XX:+UseCompactObjectHeaders"
ZGC = "-XX:-UseSerialGC -XX:+UseZGC"
G1 = "-XX:-UseSerialGC -XX:+UseG1GC"
LAYOUTS = [
    *[(jdk, options) for jdk in (8, 17, 21, 25) for options in ("", WIDE)],
    (11, G1),
    (17, ZGC),
    (21, ZGC),
    (21, "-XX:-UseCompressedClassPointers"),
    (25, ZGC),
    (25, G1),
    (25, COMPACT),
    (25, f"{COMPACT} {ZGC}"),
    (25, "-XX:-UseCompressedClassPointers -Xshare:off -XX:-PrintWarnings"),
    (25, "-XX:ObjectAlignmentInBytes=16"),
]


@pytest.mark.parametrize(("jdk", "options"), LAYOUTS)
def test_every_class_has_the_jvms_count_and_bytes(jvms, tmp_path, jdk, options):
    hierarchies(jvms)
    dump = tmp_path / "heap.hprof"
    with ready(*jvms.command(jdk, "Hoards", *options.split())) as jvm:
        jvm.ask("Hierarchies")
        # Cleaners free a little more after each of the first collections.
        jcmd(jdk, jvm, *["GC.class_histogram"] * 3)
        expected = jvm_histogram(jcmd(jdk, jvm, f"GC.heap_dump {dump}", "GC.class_histogram"))
    found = our_histogram(heap(dump, "--histogram"))
    assert our_histogram(heap(dump)) == found
    assert sum(name.startswith("Hierarchies$C") for name in expected) == HIERARCHY_CLASSES

    # A dump leaves out the JVM's fields of Class objects, and those of classes not yet loaded.
    assert 0 < found.pop("java.lang.Class")[0] <= expected.pop("java.lang.Class")[0]
    if jdk <= 11:  # Their dumps drop the suffix of a lambda's name.
        expected = {name.partition("/")[0]: row for name, row in expected.items()}
    if jdk == 8:  # Its dumps hide the object that marks deleted JNI handles.
        count, size = expected["java.lang.Object"]
        expected["java.lang.Object"] = (count - 1, size - 16)
    differences = {
        name: {"found": found.get(name), "expected": expected.get(name)}
        for name in found.keys() | expected.keys()
        if found.get(name) != expected.get(name)
    }
    assert differences == {}
