import pytest
from support.accuracy import assert_nothing_else, assert_weights
from support.command import data, event_counts, flame
from support.jfr import epoch_nanos, jfr_events, values_of
from support.jvms import JDKS, enable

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


def test_the_exception_count_view_takes_each_error_once(jvms):
    recording = jvms.record(
        25, "Throws 20", *ERRORS_AND_TOTALS, enable("jdk.JavaExceptionThrow", throttle="off")
    )
    events = jfr_events(recording.path, "--events", "ExceptionStatistics,JavaErrorThrow")
    first, *_, last = values_of(events, "jdk.ExceptionStatistics")
    between = range(epoch_nanos(first["startTime"]), epoch_nanos(last["startTime"]))
    errors = sum(
        epoch_nanos(error["startTime"]) in between
        for error in values_of(events, "jdk.JavaErrorThrow")
    )
    assert errors > 0
    expected = last["throwables"] - first["throwables"] - errors
    assert data("view", "exception-count", recording.path)["rows"] == [[expected]]
