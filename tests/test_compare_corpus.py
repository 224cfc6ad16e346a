"""JMH results from many projects and versions, in JHEFT_CORPUS."""

import json
import os
from pathlib import Path

import pytest
from support.comparisons import compare, write_jmh
from support.faults import caveats

CORPUS = Path(os.environ["JHEFT_CORPUS"], "jmh")


def doubled(primary):
    if "rawData" in primary:
        primary["rawData"] = [[2 * it for it in fork] for fork in primary["rawData"]]
    for fork in primary.get("rawDataHistogram", []):
        fork[:] = [[[2 * value, count] for value, count in iteration] for iteration in fork]
    primary["score"] *= 2


@pytest.mark.parametrize(
    "file", sorted(CORPUS.glob("*/*.json")), ids=lambda it: f"{it.parent.name}/{it.name}"
)
def test_every_score_is_read(tmp_path, file):
    results = json.loads(file.read_text())
    higher_is_better = sum(it["mode"] == "thrpt" for it in results)
    for result in results:
        doubled(result["primaryMetric"])

    found = compare([file], write_jmh(tmp_path / "doubled.json", *results))
    scores = [it for it in found["metrics"] if it["name"] == "score"]
    assert [it["change"] for it in scores] == pytest.approx([1] * len(results))
    assert sum(it["higherIsBetter"] for it in scores) == higher_is_better


def test_two_jdks():
    files = sorted(CORPUS.glob("java-benchmarks/*.json"))
    assert "jvm-differs" in caveats(compare(files[:1], files[1:]))


@pytest.mark.parametrize("project", ["kpipe", "scala-blake3"])
def test_two_runs_of_one_suite(project):
    files = sorted(CORPUS.glob(f"{project}/*.json"))
    before, after = (
        {
            (it["benchmark"], str(it.get("params"))): it["primaryMetric"]["score"]
            for it in json.loads(file.read_text())
        }
        for file in files
    )
    expected = sorted(after[key] / before[key] - 1 for key in before.keys() & after.keys())
    found = compare(files[:1], files[1:])
    changes = sorted(it["change"] for it in found["metrics"] if it["name"] == "score")
    assert changes == pytest.approx(expected, rel=0.02, abs=0.01)
