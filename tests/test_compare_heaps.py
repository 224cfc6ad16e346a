"""Heap dumps are compared by class and by retainer."""

import pytest
from support.command import attempt
from support.comparisons import compare, metric, sides
from support.heaps import MAP, ORDERS, hoard
from support.live import assert_refused
from support.tools import SHOP


def moves(found, profile):
    return [it for it in found["moves"] if it["profile"] == profile]


@pytest.mark.parametrize("direction", [1, -1])
def test_a_map_that_was_filled_or_emptied(jvms, direction):
    found = compare(*[[hoard(jvms, "")], [hoard(jvms, "map")]][::direction])
    assert (found["kind"], found["verdict"]) == ("heap-dumps", "inconclusive")

    heap = metric(found, "heap")
    assert heap["after"] - heap["before"] == pytest.approx(direction * MAP, rel=0.02)

    retainer = moves(found, "retainer")[0]
    assert "Hoards$Cache" in retainer["name"]
    assert retainer["after"] - retainer["before"] == pytest.approx(direction * MAP, rel=0.02)

    arrays = moves(found, "class")[0]
    assert arrays["name"] == "byte[]"
    assert arrays["after"] - arrays["before"] == pytest.approx(direction * ORDERS * 1016, rel=0.01)


def test_several_dumps_a_side_give_a_verdict(jvms):
    # Spaces make `hoard` start another JVM.
    before, after = ([hoard(jvms, ways + " " * it) for it in range(3)] for ways in ["", "map"])
    assert compare(before, after)["verdict"] == "worse"


def test_no_string_from_the_heap_is_shown(jvms):
    assert "sesame" not in str(compare([hoard(jvms, "")], [hoard(jvms, "accounts")]))


def test_a_dump_against_a_recording(jvms):
    assert_refused(attempt(*sides([hoard(jvms, "")], [SHOP])), "heap dump", "recording")
