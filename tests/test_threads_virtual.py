"""Virtual threads, in dumps of VirtualJams.java."""

import json
import re

import pytest
from support.dumps import REENTRANT, lock_of, method, report, virtual_jams


@pytest.fixture(params=[21, 25])
def folder(jvms, request):
    return virtual_jams(jvms, request.param)


def pin(folder):
    """The carrier's name and its virtual thread's id, as the JVM gives them."""
    text = (folder / "jcmd").read_text()
    carrier, thread = re.search(r'"(.*)" #.*\n +Carrying virtual thread #(\d+)', text).groups()
    return carrier, int(thread)


@pytest.mark.parametrize("form", ["plain", "json"])
def test_virtual_threads_are_marked_and_grouped_by_stack(folder, form):
    found = report(folder / form)
    assert sum(thread.get("virtual", False) for thread in found["dumps"][0]["threads"]) == 48
    groups = [(group["count"], group["activity"]) for group in found["stacks"]]
    assert groups[:2] == [(40, "sleeping"), (7, "lock")]


def test_virtual_threads_are_grouped_by_container(folder):
    written = json.loads((folder / "json").read_text())["threadDump"]["threadContainers"]
    executors = {
        it["container"]: len(it["threads"]) for it in written if "PerTask" in it["container"]
    }
    assert sorted(executors.values()) == [7, 40]
    containers = {it["name"]: it["threads"] for it in report(folder / "json")["containers"]}
    assert containers == executors | {"<root>": 1}


@pytest.mark.parametrize("form", ["plain", "json"])
def test_virtual_threads_contend_for_a_lock(jvms, form):
    """Java 21 writes no locks in these dumps."""
    waiters = lock_of(report(virtual_jams(jvms, 25) / form), REENTRANT)["waiters"]
    assert len(set(waiters)) == 7


def test_a_pinned_thread_has_its_carrier_and_its_frame(folder):
    [pinned] = report(folder / "jcmd", folder / "json")["pinned"]
    assert (pinned["carrier"], pinned["virtualThreadId"]) == pin(folder)
    assert method(pinned["at"]) == "VirtualJams.park"


@pytest.mark.parametrize("form", ["jcmd", "json"])
def test_one_dump_of_java_25_names_the_pinned_carrier(jvms, form):
    folder = virtual_jams(jvms, 25)
    [pinned] = report(folder / form)["pinned"]
    assert (pinned["carrier"], pinned["virtualThreadId"]) == pin(folder)


def test_a_pinned_carrier_is_not_idle(folder):
    [pool] = [it for it in report(folder / "jcmd")["pools"] if pin(folder)[0] in it["threads"]]
    assert pool["busy"] + pool["blocked"] == 1


def test_the_jdks_waiting_threads_are_not_running(folder):
    stacks = report(folder / "jcmd")["stacks"]
    running = {name for it in stacks if it["activity"] == "running" for name in it["threads"]}
    assert running - {pin(folder)[0]} == {"main"}
