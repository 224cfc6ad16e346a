"""Format 0.9, which no JDK that can be fetched writes, on a recording made here."""

import pytest
from support.command import attempt, data, event_counts, flame, jheft, printed
from support.jfr import assert_same_items, epoch_nanos, jfr_events, values_of
from support.leaks import mission_control_counts
from support.old_format import START_MILLIS, shop
from support.tools import SHOP

MILLISECOND = 10**6


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old.jfr"
    path.write_bytes(shop(0) + shop(1))
    return path


def test_the_events_are_those_that_mission_control_finds(old):
    (expected,) = mission_control_counts(old)
    found = event_counts(old)
    assert found["oracle.com.hotspot.jvm.VmCodeSweeperClean"] == 2
    for name in (
        "ExecutionSample",
        "ObjectAllocationInNewTLAB",
        "JavaMonitorEnter",
        "GarbageCollection",
    ):
        assert found[f"jdk.{name}"] == expected[f"jdk.{name}"]
    assert "Version: 0.9" in jheft("summary", old).stdout


def test_profiles_are_weighed_and_a_reused_key_is_told_by_time(old):
    assert flame(old, "-p", "cpu", "--threads").stacks == {
        ("[early]", "shop.Cart.main", "shop.Cart.total"): 40 * MILLISECOND,
        ("[late]", "shop.Cart.main", "shop.Cart.total"): 40 * MILLISECOND,
        ("[late]", "shop.Cart.main"): 40 * MILLISECOND,
    }
    assert flame(old, "-p", "alloc", "--targets").stacks == {("shop.Cart.main", "byte[]"): 8192}
    assert flame(old, "-p", "lock").under("shop.Cart.total") == 14 * MILLISECOND
    assert data("gc", old)["totalPauseNanos"] == 10 * MILLISECOND


def test_fields_have_todays_names(old):
    events = printed(old)
    wait = values_of(events, "jdk.JavaMonitorEnter")[1]
    assert epoch_nanos(wait["startTime"]) == (START_MILLIS + 1002) * MILLISECOND
    assert (wait["duration"], wait["monitorClass"]["name"]) == ("PT0.007S", "shop/Cart")
    assert wait["previousOwner"] == {
        "osName": "owner",
        "osThreadId": 501,
        "javaName": "owner",
        "javaThreadId": 13,
        "group": {"parent": None, "name": "main"},
    }
    assert [frame["lineNumber"] for frame in wait["stackTrace"]["frames"]] == [7, 3]
    assert values_of(events, "jdk.InitialSystemProperty")[0]["value"] == "Zq9-café"
    assert (
        values_of(events, "oracle.com.hotspot.jvm.VmCodeSweeperClean")[0]["disconnectedCount"] == -3
    )


def test_a_scrubbed_copy_opens_in_todays_jfr(old, tmp_path):
    jheft("scrub", old, tmp_path / "new.jfr")
    assert b"Zq9" not in (tmp_path / "new.jfr").read_bytes()
    jheft("scrub", "--keep-secrets", old, tmp_path / "same.jfr")
    assert_same_items(jfr_events(tmp_path / "same.jfr"), printed(old))


def test_a_cut_chunk_is_left_out_and_todays_chunks_may_follow(old):
    old.write_bytes(shop(0) + shop(1)[:-10])
    assert event_counts(old)["jdk.ExecutionSample"] == 3
    assert "unreadable" in attempt("summary", old).stderr
    old.write_bytes(shop(0)[:-10])
    assert attempt("summary", old).status == 2
    old.write_bytes(shop(0) + SHOP.read_bytes())
    assert event_counts(old)["jdk.ExecutionSample"] == 3 + event_counts(SHOP)["jdk.ExecutionSample"]
