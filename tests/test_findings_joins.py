"""Recordings and dumps of one JVM give one finding for one cause."""

import time

import pytest
from support.faults import SMALL_YOUNG, finding, report, titles
from support.lab import recorder


def recorded_and_dumped(lab, jdk, program, kind, *options, seconds=2):
    """The `profile` settings put no thread dump in so short a recording."""
    recording = lab.new_file("recording.jfr")
    flags = ["--interval", "400ms"] if kind == "threads" else []
    with lab.running(jdk, program, *options, recorder(recording)) as jvm:
        time.sleep(seconds)
        return recording, lab.dump(kind, jvm, *flags)


@pytest.fixture(scope="module")
def harbor(lab):
    return recorded_and_dumped(lab, 21, "com.harbor.dock.Harbor", "threads")


@pytest.fixture(scope="module")
def lobby(lab):
    return recorded_and_dumped(lab, 21, "chat.presence.Lobby", "heap", SMALL_YOUNG, seconds=6)


def stacks(of):
    return [" ".join(it["frames"]) for it in of["evidence"] if it["kind"] == "stack"]


def test_thread_dumps_add_the_stack_of_a_monitors_owner(harbor):
    recording, dumps = harbor
    alone = finding(report(recording), "lock-contention")
    joined = finding(report(recording, dumps), "lock-contention")

    assert ", held in `BerthPlan.rebuild`" not in alone["title"]
    assert ", held in `BerthPlan.rebuild`" in joined["title"]
    assert any("BerthPlan.rebuild" in it and "Thread.sleep" in it for it in stacks(joined))
    assert "BerthPlan.berthOf" in joined["title"]
    assert joined["cost"] == alone["cost"]


def test_the_order_of_the_files_does_not_matter(harbor):
    assert titles(report(*harbor)) == titles(report(*reversed(harbor)))


def test_a_dump_inside_the_recording_names_the_owner_too(lab):
    settings = "profile,jdk.ThreadDump#period=700ms"
    found = finding(report(lab.record(21, "com.harbor.dock.Harbor", settings)), "lock-contention")
    assert ", held in `BerthPlan.rebuild`" in found["title"]


def test_thread_dumps_alone_show_the_contention(harbor):
    first = report(harbor[1])["findings"][0]
    assert first["rule"] == "lock-contention"
    assert "BerthPlan.rebuild" in str(first)


def test_thread_dumps_add_the_owner_of_a_reentrant_lock(lab):
    files = recorded_and_dumped(lab, 17, "BoxOffice", "threads")
    joined = finding(report(*files), "lock-contention")
    assert any("Printer.issue" in it and "Thread.sleep" in it for it in stacks(joined))


@pytest.mark.parametrize(
    ("program", "rule", "method"),
    [
        ("depot.Forklifts", "deadlock", "depot.Shelf.moveTo"),
        ("org.folio.press.Typesetter", "starved-pool", "org.folio.press.Typesetter.setChapter"),
    ],
)
def test_thread_dumps_show_the_wait_that_never_ends(lab, program, rule, method):
    recording, dumps = recorded_and_dumped(lab, 11, program, "threads", seconds=1)
    for files in [[dumps], [recording, dumps]]:
        found = report(*files)
        first, *rest = found["findings"]
        assert (first["rule"], first["severity"], first["method"]) == (rule, "critical", method)
        assert method not in [it["method"] for it in rest], titles(found)


def test_a_heap_dump_adds_the_retainer_of_a_growing_heap(lobby):
    recording, dump = lobby
    assert "LISTENERS" not in str(finding(report(recording), "heap-leak"))

    found = report(recording, dump)
    assert found["findings"][0]["rule"] == "heap-leak", titles(found)
    assert "Roster.LISTENERS" in str(found["findings"][0])
    assert "heap-retainer" not in [it["rule"] for it in found["findings"]]


def test_a_heap_dump_alone_names_the_retainer(lobby):
    first = report(lobby[1])["findings"][0]
    assert first["rule"] == "heap-retainer"
    assert "Roster.LISTENERS" in str(first)


def test_each_input_is_described(harbor, lobby):
    files = [*harbor, lobby[1]]
    about = " ".join(report(*files)["about"])
    assert [file.name for file in files if file.name not in about] == []


def test_the_pauses_that_one_site_causes_are_folded_under_it(lab):
    found = report(lab.record(21, "Slideshow", "profile", seconds=2))
    rules = [it["rule"] for it in found["findings"]]
    assert rules[0] == "explicit-gc"
    assert {"full-gc", "gc-overhead", "long-gc-pause"}.isdisjoint(rules), titles(found)
