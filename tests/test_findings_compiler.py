"""Faults that keep a program from its compiled code."""

import pytest
from support.faults import assert_healthy, caveats, finding, report


def test_a_method_that_is_deoptimised_again_and_again(lab):
    file = lab.record(21, "Ratings", "profile", "-XX:-OmitStackTraceInFastThrow", seconds=2)
    found = finding(report(file), "deoptimization")
    assert found["method"] == "Ratings.stars"
    assert "null_check" in found["title"]


@pytest.mark.alone
def test_a_few_throws_do_not_explain_the_hot_loop_around_them(lab):
    options = ["-Dreviews=500000", "-XX:-OmitStackTraceInFastThrow"]
    found = report(lab.record(25, "Ratings", "profile", *options, seconds=2))
    assert found["findings"][0]["rule"] == "cpu-hot-spot"


def test_one_burst_of_deoptimisations_is_no_fault(lab):
    file = lab.record(21, "loom.Swarm", "profile", seconds=4, warm_up=3)
    assert_healthy(file)
    assert "virtual-threads" in caveats(report(file))
