"""Filters and naming options, on events whose amounts are known exactly."""

import pytest
from support.command import attempt, flame
from support.payments import AMOUNTS

REFUND, PURCHASE = "Payments.refund", "Payments.purchase"


@pytest.mark.parametrize(
    ("option", "value", "kept"),
    [
        ("--thread", "odd*", REFUND),
        ("--thread", "main", PURCHASE),
        ("--exclude-thread", "main", REFUND),
        ("--exclude-thread", "odd*", PURCHASE),
        ("--include", r".*\.refund", REFUND),
        ("--exclude", r".*\.refund", PURCHASE),
        ("--where", "kind=purchase", PURCHASE),
        ("--where", "amount=700", REFUND),
    ],
)
def test_a_filter_keeps_one_site(payments, option, value, kept):
    profile = flame(payments.path, *AMOUNTS, option, value)
    assert profile.total == profile.under(kept) == payments.truth["amount"][kept]


def test_a_time_range_counts_from_the_start_of_the_recording(jvms):
    path = jvms.record(25, "ChangingPeriod", "profile", "jdk.ExecutionSample#period=50 ms").path
    early, late = (
        flame(path, "-p", "cpu", "--to", "900ms"),
        flame(path, "-p", "cpu", "--from", "900ms"),
    )
    assert (
        early.under("ChangingPeriod.sampledOften") == 0 < late.under("ChangingPeriod.sampledOften")
    )
    samples = [
        flame(path, "-p", "cpu", "--weight", "samples", *span).total
        for span in [("--to", "2s"), ("--from", "2s"), ()]
    ]
    assert samples[0] + samples[1] == samples[2]


def test_samples_count_events(payments):
    profile = flame(payments.path, "--event", "test.Payment", "--weight", "samples")
    assert profile.at([REFUND, PURCHASE]) == {REFUND: 10, PURCHASE: 1000}


def test_reverse_puts_the_leaf_first(payments):
    forward = flame(payments.path, *AMOUNTS).stacks
    assert len(forward) == 2
    assert flame(payments.path, *AMOUNTS, "--reverse").stacks == {
        stack[::-1]: forward[stack] for stack in forward
    }


@pytest.mark.parametrize("jdk", [8, 17, 21, 25])
def test_lambda_names_are_the_same_on_every_jdk(jvms, jdk):
    recording = jvms.record(jdk, "Payments", "profile")
    assert (
        flame(recording.path, *AMOUNTS).under("Payments$$Lambda.run")
        == recording.truth["amount"][REFUND]
    )


def test_a_profile_without_events_names_the_setting_that_records_them(jvms):
    outcome = attempt(
        "flame", jvms.profile("Allocations", "alloc=128k").path, "-p", "io", "--format", "collapsed"
    )
    assert (outcome.status, outcome.stdout) == (2, "")
    assert "jdk.SocketRead" in outcome.stderr
