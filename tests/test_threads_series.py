"""What several dumps of one JVM say together."""

import re

import pytest
from support.dumps import assert_jams, jams, lock_of, method, report
from support.jvms import EVERY_JDK

TIME = re.compile(r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$", re.MULTILINE)


@pytest.fixture(params=EVERY_JDK)
def series(jvms, request):
    return [jams(jvms, request.param) / name for name in ("jstack", "jcmd", "kill-3")]


def test_a_lock_that_the_collector_moved_is_still_one_lock(series):
    assert len({lock_of(report(dump), "Jams$Ledger")["lock"] for dump in series}) > 1
    found = report(*series)
    assert_jams(found)
    lock = lock_of(found, "Jams$Ledger")
    assert (lock["dumps"], lock["sameOwner"]) == (3, True)
    assert {pool["starvedIn"] for pool in found["starvedPools"]} == {3}


def test_threads_at_one_place_are_stuck_unless_idle(series):
    stuck = {thread["name"]: thread for thread in report(*series)["stuckThreads"]}
    assert (stuck["spinner"]["activity"], method(stuck["spinner"]["at"])) == (
        "running",
        "Jams.spin",
    )
    assert (stuck["ann"]["activity"], stuck["nested-1"]["activity"]) == ("lock", "future")
    assert stuck.keys() & {"idle-1", "consumer-a", "Finalizer", "Reference Handler"} == set()


def test_growth_is_counted_by_pool(series):
    growth = {it["pool"]: it["last"] - it["first"] for it in report(*series)["growth"]}
    assert growth["leak"] == 5
    assert None in growth
    assert "idle" not in growth


@pytest.mark.parametrize("jdk", [11, 17, 21, 25])
def test_cpu_time_is_the_difference_between_the_dumps(jvms, jdk):
    series = [jams(jvms, jdk) / name for name in ("jstack", "kill-3")]
    first, last = (
        float(re.search(r'"spinner".* cpu=([\d.]+)ms', dump.read_text())[1]) for dump in series
    )
    used = {thread["name"]: thread for thread in report(*series)["cpu"]}
    assert used["spinner"]["cpuNanos"] == pytest.approx((last - first) * 1e6)
    assert 0 < used["spinner"]["share"] < 1.1


def test_dumps_are_ordered_by_time_and_not_by_name(series, tmp_path):
    for name, second, dump in zip("cba", (10, 20, 30), series, strict=True):
        (tmp_path / name).write_text(TIME.sub(f"2026-03-01 12:00:{second}", dump.read_text()))
    for arguments in ([tmp_path], sorted(tmp_path.iterdir())):
        assert [dump["file"][-1] for dump in report(*arguments)["dumps"]] == ["c", "b", "a"]


@pytest.mark.parametrize("jdk", [11, 25])
def test_dumps_of_one_second_are_ordered_by_uptime(jvms, jdk, tmp_path):
    for name, source in [("a", "kill-3"), ("b", "jstack")]:
        text = (jams(jvms, jdk) / source).read_text()
        (tmp_path / name).write_text(TIME.sub("2026-03-01 12:00:00", text))
    assert [dump["file"][-1] for dump in report(tmp_path)["dumps"]] == ["b", "a"]


def test_a_renamed_thread_is_followed_by_its_id(series, tmp_path):
    renamed = tmp_path / "renamed"
    renamed.write_text(series[2].read_text().replace('"auditor"', '"auditor of page two"'))
    lock = lock_of(report(series[0], renamed), "Jams$Ledger")
    assert (lock["dumps"], lock["sameOwner"]) == (2, True)


@pytest.mark.parametrize("other", ["plain", "json", "VisualVM", "actuator"])
def test_a_lock_is_one_lock_in_two_dialects(jvms, other):
    """One gives its address, and the other its identity hash."""
    folder = jams(jvms, 25)
    assert_jams(report(folder / "jcmd", folder / other))


def test_one_file_may_hold_several_dumps(series, tmp_path):
    (tmp_path / "all").write_text("".join(dump.read_text() for dump in series))
    together, apart = report(tmp_path / "all"), report(*series)
    assert [it["threads"] for it in together["dumps"]] == [it["threads"] for it in apart["dumps"]]
    assert together | {"dumps": []} == apart | {"dumps": []}


def test_dumps_of_different_jvms_are_no_series(jvms):
    found = report(jams(jvms, 17) / "jstack", jams(jvms, 21) / "jcmd")
    assert (found["stuckThreads"], found["cpu"], found["growth"]) == ([], [], [])
