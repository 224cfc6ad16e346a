"""What one dump of Jams.java says, on every JDK."""

import re

import pytest
from support.command import flame, jheft
from support.dumps import (
    CONTROL_NAME,
    LOCKS,
    REENTRANT,
    assert_jams,
    jams,
    lock_of,
    members,
    method,
    report,
)
from support.jvms import EVERY_JDK


@pytest.fixture(params=EVERY_JDK)
def folder(jvms, request):
    return jams(jvms, request.param)


@pytest.fixture
def found(folder):
    return report(folder / "jstack")


def test_a_monitor_has_its_owner_and_where_it_was_taken(found):
    lock = lock_of(found, "Jams$Ledger")
    assert (lock["owner"], sorted(lock["waiters"])) == ("auditor", ["ann", "bob", "cat"])
    frames = [method(lock[field]) for field in ("takenAt", "ownerAt", "waitingAt")]
    assert frames == ["Jams.audit", "Jams.rest", "Jams.enter"]
    assert (lock["ownerState"], lock["ownerActivity"]) == ("TIMED_WAITING", "sleeping")
    assert lock["rootBlocker"] is None


def test_a_reentrant_lock_has_its_owner_but_no_frame(found):
    lock = lock_of(found, REENTRANT)
    assert (lock["owner"], lock["takenAt"]) == ("cashier", None)
    assert method(lock["ownerAt"]) == "Jams.rest"


def test_a_chain_leads_to_the_root_blocker(found):
    lock = lock_of(found, "Jams$Outer")
    assert (lock["owner"], lock["rootBlocker"], lock["chainLength"]) == ("middle", "root", 2)
    assert method(lock["rootBlockerAt"]) == "Jams.rest"


def test_waiting_for_a_signal_or_for_work_is_no_contention(found):
    involved = {name for it in found["contendedLocks"] for name in [it["owner"], *it["waiters"]]}
    calm = {f"{kind}-{each}" for kind in ("notified", "signalled", "consumer") for each in "ab"}
    assert involved & calm == set()
    assert calm < {thread["name"] for thread in found["dumps"][0]["threads"]}


def test_a_read_lock_is_said_to_hide_its_holders(found):
    lock = lock_of(found, "java.util.concurrent.locks.ReentrantReadWriteLock$NonfairSync")
    assert lock["owner"] is None
    assert "read lock" in lock["ownerUnknown"]


def test_without_l_only_the_jvms_deadlock_section_names_a_synchronizers_owner(folder):
    found = report(folder / "no-l")
    assert_jams(found, LOCKS | {REENTRANT: (None, ["dan", "eve"])})
    assert "jstack -l" in lock_of(found, REENTRANT)["ownerUnknown"]


def test_deadlocks_are_found_without_the_jvms_section(folder, tmp_path):
    text, section, _ = (folder / "jstack").read_text().partition("Found one Java-level deadlock")
    assert section
    (tmp_path / "dump").write_text(text)
    assert_jams(report(tmp_path / "dump"))


def test_threads_behind_a_deadlock_are_not_in_it(found):
    behind = {min(it["threads"]): it["stuckBehind"] for it in found["deadlockDetails"]}
    assert (behind["east"], behind["north"]) == (["bystander"], [])
    assert lock_of(found, "Jams$Left")["deadlocked"]
    assert not lock_of(found, "Jams$Ledger")["deadlocked"]


@pytest.mark.parametrize("jdk", [17, 21, 25])
def test_static_initialisers_deadlock(jvms, jdk):
    """Older JVMs do not say which class a thread waits for."""
    assert ["egg", "hen"] in map(sorted, report(jams(jvms, jdk) / "jstack")["deadlocks"])


@pytest.mark.parametrize("jdk", [8, 11])
def test_a_thread_that_waits_for_a_class_is_not_running(jvms, jdk):
    """Its state is RUNNABLE, but its first line says "in Object.wait()"."""
    [group] = [it for it in report(jams(jvms, jdk) / "jstack")["stacks"] if "hen" in it["threads"]]
    assert group["activity"] == "lock"


def test_pools_count_their_busy_idle_and_blocked_members(found):
    pools = {
        pool["name"]: (pool["busy"], pool["idle"], pool["blocked"], pool["blockedBy"])
        for pool in found["pools"]
    }
    assert pools == {
        "nested": (0, 0, 3, "future"),
        "locked": (0, 0, 3, "lock"),
        "database": (0, 0, 3, "resource"),
        "permits": (0, 0, 3, "resource"),
        "idle": (0, 3, 0, None),
        "busy": (3, 0, 0, None),
        "partial": (1, 1, 1, "resource"),
    }


def test_identical_stacks_are_grouped(found):
    groups = [(group["count"], sorted(group["threads"])) for group in found["stacks"]]
    assert (3, ["ann", "bob", "cat"]) in groups
    assert (3, members("nested")) in groups


def test_the_flame_graph_has_a_sample_for_each_thread_in_each_dump(folder):
    profile = flame(folder / "jstack", folder / "jcmd")
    expected = {"Jams.audit": 2, "Jams.spin": 2, "Jams$ConnectionPool.borrow": 8}
    assert profile.at(expected) == expected


def test_the_text_leads_with_the_conclusion_and_fits_a_screen(folder):
    lines = jheft("threads", folder / "jstack").stdout.splitlines()
    assert lines[0].startswith("Deadlock: ")
    assert len(lines) <= 50


def test_all_lists_every_lock(folder):
    text = jheft("threads", folder / "jstack", "--all").stdout
    assert [lock for lock in LOCKS if lock not in text] == []


@pytest.mark.parametrize(
    "command",
    ["threads --all", "threads --json", "flame --threads --format collapsed"],
)
def test_control_characters_never_reach_the_terminal(jvms, command):
    dump = jams(jvms, 21) / "kill-3"
    assert CONTROL_NAME in dump.read_text()
    outcome = jheft(*command.split(), dump)
    assert "31m" in outcome.stdout
    assert re.findall(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", outcome.stdout + outcome.stderr) == []
