import pytest
from support.accuracy import assert_nothing_else, assert_weights
from support.command import data, event_counts, flame
from support.jfr import epoch_nanos, jfr_events, values_of
from support.jvms import JDKS, enable

STATISTICS = "jdk.ExceptionStatistics"
ERRORS_AND_TOTALS = ["profile", "jdk.ExceptionStatistics#period=100 ms"]


@pytest.mark.parametrize("jdk", JDKS)
def test_each_throw_counts_once_even_an_error(jvms, jdk):
    recording = jvms.record(
        jdk, "Throws 20", *ERRORS_AND_TOTALS, enable("jdk.JavaExceptionThrow", throttle="off")
    )
    truth = recording.truth["throws"]
    profile = flame(recording.path, "-p", "exceptions")
    assert profile.at(truth) == truth
    assert "estimate" not in profile.notes


def test_throttled_throws_are_scaled_and_marked(jvms):
    recording = jvms.record(
        25, "Throws 600", *ERRORS_AND_TOTALS, enable("jdk.JavaExceptionThrow", throttle="2000/s")
    )
    truth = recording.truth["throws"]
    assert event_counts(recording.path)["jdk.JavaExceptionThrow"] < sum(truth.values()) / 2

    profile = flame(recording.path, "-p", "exceptions")
    assert_weights(profile, truth)
    assert_nothing_else(profile, truth)
    assert "estimate" in profile.notes


def test_throws_before_a_delayed_recording_are_no_part_of_it(lab):
    settings = "profile,jdk.ExceptionStatistics#period=100ms"
    options = ["-Dreviews=500000", "-XX:-OmitStackTraceInFastThrow"]
    file = lab.record(25, "Ratings", settings, *options, seconds=2, warm_up=2)
    totals = values_of(jfr_events(file, "--events", "ExceptionStatistics"), STATISTICS)
    first, *_, last = totals
    span = ["--from", first["startTime"], "--to", last["startTime"]]
    counted = last["throwables"] - first["throwables"]
    assert flame(file, "-p", "exceptions", *span).total == pytest.approx(counted, rel=0.1)
    assert flame(file, "-p", "exceptions").total - counted < first["throwables"] / 2


def test_the_exception_count_view_takes_each_error_once(jvms):
    recording = jvms.record(
        25, "Throws 20", *ERRORS_AND_TOTALS, enable("jdk.JavaExceptionThrow", throttle="off")
    )
    events = jfr_events(recording.path, "--events", "ExceptionStatistics,JavaErrorThrow")
    first, *_, last = values_of(events, STATISTICS)
    between = range(epoch_nanos(first["startTime"]), epoch_nanos(last["startTime"]))
    errors = sum(
        epoch_nanos(error["startTime"]) in between
        for error in values_of(events, "jdk.JavaErrorThrow")
    )
    assert errors > 0
    expected = last["throwables"] - first["throwables"] - errors
    assert data("view", "exception-count", recording.path)["rows"] == [[expected]]
