"""Faults that keep a program from its compiled code."""

import pytest
from support.faults import finding, report


@pytest.mark.parametrize("jdk", [11, 25])
def test_a_full_code_cache(lab, jdk):
    sizes = {"NonNMethod": "8m", "Profiled": "64k", "NonProfiled": "64k"}
    options = [f"-XX:{heap}CodeHeapSize={size}" for heap, size in sizes.items()]
    file = lab.record(jdk, "Ratings", "profile", "-XX:+SegmentedCodeCache", *options, seconds=1)
    assert finding(report(file), "code-cache")["severity"] != "info"


def test_a_method_that_is_deoptimised_again_and_again(lab):
    file = lab.record(21, "Ratings", "profile", "-XX:-OmitStackTraceInFastThrow", seconds=2)
    found = finding(report(file), "deoptimization")
    assert found["method"] == "Ratings.stars"
    assert "null_check" in found["title"]


def test_a_few_throws_do_not_explain_the_hot_loop_around_them(lab):
    options = ["-Dreviews=500000", "-XX:-OmitStackTraceInFastThrow"]
    found = report(lab.record(25, "Ratings", "profile", *options, seconds=2))
    assert found["findings"][0]["rule"] == "cpu-hot-spot"
