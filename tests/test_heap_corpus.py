"""Heap dumps from many writers, in JHEFT_CORPUS, against the answers in its manifest."""

import os
from pathlib import Path

import pytest
from support.heaps import heap, jvm_histogram, our_histogram, steps

CORPUS = Path(os.environ["JHEFT_CORPUS"], "heap")
DUMPS = [path for pattern in ("*/*.hprof*", "*/*.bin") for path in sorted(CORPUS.glob(pattern))]
SEVERAL = CORPUS / "mat/oracle_jdk7_21_hprofagent.hprof"


def descendants(branches):
    return [it for branch in branches for it in [branch, *descendants(branch["children"])]]


@pytest.mark.parametrize("dump", DUMPS, ids=lambda path: path.name)
def test_every_dump_is_whole_and_has_a_retainer(dump):
    found = heap(dump)
    assert found["retainers"][0]["pathToRoot"]
    assert len(found["notes"]) == (dump == SEVERAL)


def test_of_several_dumps_the_last_is_used():
    assert "last" in heap(SEVERAL)["notes"][0]


@pytest.mark.parametrize(
    ("name", "classes", "instances", "arrays"),
    [("hprof-32.bin", 361, 1293, 423 + 849), ("hprof-64.bin", 474, 4149, 748 + 2891)],
)
def test_the_counts_of_hprof_slurp(name, classes, instances, arrays):
    found = heap(CORPUS / "hprof-slurp" / name, "--histogram")
    assert found["totals"]["objects"] == classes + instances + arrays
    assert sum(it["instances"] for it in found["histogram"] if it["class"][-1] == "]") == arrays


@pytest.mark.parametrize(
    ("name", "retained"), [("sun_jdk5_64bit.hprof", 376), ("sun_jdk6_32bit.hprof", 224)]
)
def test_the_known_dominator_graph(name, retained):
    tree = heap(CORPUS / "mat" / name, "--tree", "40", "-n", "0")["tree"]
    [root] = [
        it
        for it in descendants(tree)
        if it["class"].endswith("DominatorTestData$R") and not it["class"].startswith("class ")
    ]
    assert (root["retainedBytes"], len(descendants([root])), root["childCount"]) == (
        retained,
        13,
        8,
    )


@pytest.mark.parametrize(("name", "allowed"), [("sun_jdk5_13_x32", 1), ("sun_jdk6_18_x64", 0)])
def test_instances_are_as_large_as_the_jvm_said(name, allowed):
    expected = jvm_histogram((CORPUS / f"mat/histogram_{name}.txt").read_text())
    found = our_histogram(heap(CORPUS / f"mat/{name}.hprof", "--histogram"))
    sizes = {
        name: (found[name][1] / found[name][0], size / count)
        for name, (count, size) in expected.items()
        if name in found and name[-1] != "]" and name != "java.lang.Class"
    }
    wrong = {name: pair for name, pair in sizes.items() if pair[0] != pair[1]}
    assert len(sizes) > 20
    assert len(wrong) <= allowed, wrong


def test_the_android_leak_is_held_by_a_static_field_of_its_service():
    dump = CORPUS / "leakcanary/leak_service_binder.hprof"
    watchers = heap(dump, "--instances", "KeyedWeakReference", "--values")["instances"]
    leaks = [it["value"] for row in watchers for it in row["fields"] if it["field"] == "referent"]
    paths = [heap(dump, "--paths", leak)["paths"][0] for leak in leaks if leak != "null"]
    found = [step for path in paths for step in steps(path)]
    assert any(it.startswith("static com.example.leakcanary.LeakyService.") for it in found), found
