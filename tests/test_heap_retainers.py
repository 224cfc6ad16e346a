"""What `jheft heap` names first, on heaps whose sizes are known."""

import pytest
from support.command import flame, jheft
from support.heaps import MAP, ORDER, ORDERS, heap, hoard, list_bytes, row_of, steps

LIST = "java.util.ArrayList"
FIRST = "static Hoards$First.kept"


def largest(dump):
    return heap(dump)["retainers"][0]


def summary(retainer):
    return retainer["class"], retainer["instances"], retainer["retainedBytes"]


@pytest.mark.parametrize("jdk", [8, 17, 21, 25])
def test_a_static_map(jvms, jdk):
    dump = hoard(jvms, "map", jdk=jdk)
    found = largest(dump)
    assert summary(found) == ("java.util.HashMap", 1, MAP)
    assert found["share"] == pytest.approx(MAP / heap(dump)["totals"]["strongBytes"])
    assert summary(found["holds"][0]) == ("Hoards$Order", ORDERS, ORDERS * ORDER)
    path = ["static Hoards$Cache.INSTANCE", "Hoards$Cache.entries", "java.util.HashMap"]
    assert steps(found)[-3:] == path


def test_the_text_begins_with_the_retainer_its_contents_and_its_path(jvms):
    what, holds, path = jheft("heap", hoard(jvms, "map")).stdout.splitlines()[:3]
    assert "java.util.HashMap" in what
    assert "8,000 Hoards$Order" in holds
    assert "static Hoards$Cache.INSTANCE → Hoards$Cache.entries" in path


def test_a_heap_without_a_hoard_still_has_a_largest_retainer(jvms):
    found = largest(hoard(jvms, ""))
    assert found["retainedBytes"] > 0
    assert found["root"]


@pytest.mark.parametrize("jdk", [8, 25])
def test_a_local_variable_names_its_thread_and_frame(jvms, jdk):
    found = largest(hoard(jvms, "list local drop", jdk=jdk))
    assert summary(found) == (LIST, 1, list_bytes())
    local, _list = steps(found)
    assert '"hoarder"' in local
    assert "Hoards.hold:" in local


def test_a_long_chain_belongs_to_its_head_and_counts_once(jvms):
    dump = hoard(jvms, "chain")
    assert summary(largest(dump)) == ("Hoards$Link", 1, 400_000 * 16)
    assert steps(largest(dump))[-2:] == [FIRST, "Hoards$Link"]
    assert row_of(heap(dump)["histogram"], "Hoards$Link")["retainedBytes"] == 400_000 * 16


def test_a_path_through_a_long_chain_is_folded(jvms):
    dump = hoard(jvms, "chain")
    [tail] = heap(dump, "--instances", "Hoards$Link", "--where", "next=null")["instances"]
    [path] = heap(dump, "--paths", tail["address"])["paths"]
    links = [step["repeats"] for step in path["pathToRoot"] if step["class"] == "Hoards$Link"]
    assert sum(links) == 400_000
    assert len(links) <= 2


def test_a_linked_list_is_the_retainer_and_not_its_nodes(jvms):
    found = largest(hoard(jvms, "linked"))
    assert summary(found) == ("java.util.LinkedList", 1, 32 + ORDERS * (24 + ORDER))
    assert summary(found["holds"][0]) == ("Hoards$Order", ORDERS, ORDERS * ORDER)


@pytest.mark.parametrize("ways", ["list local", "list share"])
def test_small_objects_in_two_collections_are_a_retainer_together(jvms, ways):
    found = largest(hoard(jvms, ways))
    assert summary(found) == ("Hoards$Order", ORDERS, ORDERS * ORDER)
    assert steps(found)[-2:] == [f"{LIST}.[element]", "Hoards$Order"]


def test_two_caches_in_one_class_are_two_retainers(jvms):
    found = heap(hoard(jvms, "caches"))["retainers"][:2]
    assert [(steps(it)[-2], it["retainedBytes"]) for it in found] == [
        ("static Hoards$Second.kept", list_bytes()),
        ("static Hoards$Second.other", list_bytes(ORDERS // 2)),
    ]


def test_caches_in_two_classes_are_two_retainers(jvms):
    found = heap(hoard(jvms, "map list"))["retainers"][:2]
    assert list(map(summary, found)) == [("java.util.HashMap", 1, MAP), (LIST, 1, list_bytes())]


@pytest.mark.parametrize("reference", ["weak", "soft"])
def test_a_weaker_reference_takes_nothing_from_the_strong_owner(jvms, reference):
    dump = hoard(jvms, f"list {reference}")
    assert summary(largest(dump)) == (LIST, 1, list_bytes())
    assert steps(largest(dump))[-2:] == [FIRST, LIST]
    owner = row_of(
        heap(dump, "--object", largest(dump)["address"])["referrers"], "class Hoards$First"
    )
    assert heap(dump, "--object", owner["value"])["retainedBytes"] > list_bytes()


@pytest.mark.parametrize(
    ("ways", "flags", "total", "reachability"),
    [
        ("list soft drop", "", "softBytes", "soft"),
        ("list weak drop", "-all", "weakBytes", "weak"),
        ("list drop", "-all", "unreachableBytes", "unreachable"),
    ],
)
def test_what_no_strong_path_reaches_is_reported_as_such(jvms, ways, flags, total, reachability):
    dump = hoard(jvms, ways, flags)
    totals = heap(dump)["totals"]
    assert totals[total] >= list_bytes() > totals["strongBytes"]
    parts = ["strongBytes", "softBytes", "weakBytes", "unreachableBytes"]
    assert sum(totals[part] for part in parts) == totals["bytes"]
    assert largest(dump)["retainedBytes"] < list_bytes() / 2
    [order] = heap(dump, "--instances", "Hoards$Order", "-n", "1")["instances"]
    detail = heap(dump, "--object", order["address"])
    assert (detail["reachability"], detail["root"]) == (reachability, None)


def test_the_flame_graph_weighs_what_each_class_retains(jvms):
    dump = hoard(jvms, "map")
    profile, totals = flame(dump), heap(dump)["totals"]
    assert profile.total == totals["bytes"] - totals["unreachableBytes"]
    assert profile.under("Hoards$Order") == ORDERS * ORDER
    assert profile.under("Hoards$Cache") == 16 + MAP
