"""`--during`, on Requests.java, whose two slow requests scan a table and collect garbage."""

import pytest
from support.command import attempt, flame, jheft, top
from support.jfr import epoch_nanos, jfr_events, nanos, values_of
from support.jvms import JDKS

SCAN, LOOK_UP = "Requests.scanTable", "Requests.lookUp"
DURING = ("--event", "test.Query", "--weight", "size", "--during", "test.Request")


@pytest.fixture
def requests(jvms):
    return jvms.record(25, "Requests", "profile")


def span(event):
    start = epoch_nanos(event["startTime"])
    return start, start + nanos(event["duration"])


@pytest.mark.parametrize("jdk", JDKS)
def test_only_what_the_requests_own_thread_did_inside_them(jvms, jdk):
    recording = jvms.record(jdk, "Requests", "profile")
    profile, sizes = flame(recording.path, *DURING), recording.truth["size"]
    assert profile.at(sizes) == sizes | {"Requests.housekeeping": 0}


@pytest.mark.parametrize(
    ("options", "mebibytes"),
    [
        (("--slowest", "2%"), 40 + 80),
        (("--slowest", "2"), 40 + 80),
        (("--slowest", "1%"), 80),
        (("--slowest", "0.01%"), 80),
        (("--where", "path=/report"), 40 + 80),
        (("--where", "requestId=40"), 40),
        (("--where", "duration>290ms"), 40 + 80),
        (("--where", "requestId<50", "--slowest", "1"), 40),
    ],
    ids=str,
)
def test_choosing_among_the_requests(requests, options, mebibytes):
    profile = flame(requests.path, *DURING, *options)
    assert profile.total == profile.under(SCAN) == mebibytes << 20


def test_the_fast_requests(requests):
    profile = flame(requests.path, *DURING, "--where", "path!=/report")
    assert profile.total == profile.under(LOOK_UP) == requests.truth["size"][LOOK_UP]


def test_the_pauses_that_overlap_the_slow_requests(requests):
    events = jfr_events(requests.path)
    slow = [it for it in values_of(events, "test.Request") if it["path"] == "/report"]
    pauses = values_of(events, "jdk.GCPhasePause")
    expected = sorted(
        (pause["gcId"], nanos(pause["duration"]))
        for pause in pauses
        if any(start < span(pause)[1] and span(pause)[0] < end for start, end in map(span, slow))
    )
    assert 2 <= len(expected) < len(pauses)

    during = top(requests.path, *DURING, "--slowest", "2%")["during"]
    assert (during["chosen"], during["of"]) == (2, 100)
    assert during["totalNanos"] == pytest.approx(sum(nanos(it["duration"]) for it in slow), abs=4)
    assert sorted((it["gcId"], it["durationNanos"]) for it in during["gcPauses"]) == expected
    assert "GC pause" in jheft("top", requests.path, *DURING, "--slowest", "2%").stdout


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        (("--during", "test.Reqest"), "test.Request"),
        (("--slowest", "1%"), "--during"),
        (("--during", "test.Request", "--slowest", "200%"), "200%"),
        (("--during", "test.Request", "--where", "requestId=999"), "test.Request"),
    ],
    ids=str,
)
def test_a_bad_choice_is_explained(requests, options, hint):
    outcome = attempt("top", requests.path, "--event", "test.Query", *options)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert hint in outcome.stderr
