"""`top --tree` and `--trim`, against the stacks that `jfr` prints."""

from collections import Counter

import pytest
from support.collapsed import Profile
from support.command import attempt, data, flame, jheft, top
from support.jfr import jfr_events, values_of
from support.live import assert_refused
from support.tools import SHOP

SAMPLES = (SHOP, "-p", "cpu", "--weight", "samples")
STEPS = ("--event", "test.Step", "--weight", "amount")


def is_ours(frame):
    return frame.startswith("shop.") and "$$Lambda" not in frame


def in_shop(weights):
    """Only Shop's own frames, since `jfr` leaves out hidden ones."""
    kept = Counter()
    for path, weight in weights.items():
        kept[tuple(filter(is_ours, path))] += weight
    return +kept


@pytest.fixture(scope="module")
def stacks():
    def name(frame):
        return f"{frame['method']['type']['name']}.{frame['method']['name']}".replace("/", ".")

    events = jfr_events(SHOP, "--events", "ExecutionSample", "--stack-depth", "64")
    traces = [it["stackTrace"]["frames"] for it in values_of(events, "jdk.ExecutionSample")]
    return Counter(tuple(map(name, reversed(frames))) for frames in traces)


def nodes(report):
    """Each row, by its path from the root."""
    path, found = (), {}
    for row in report["rows"]:
        assert row["depth"] <= len(path)
        path = (*path[: row["depth"]], row["name"])
        assert path not in found
        found[path] = row
    return found


def column(tree, name):
    return Counter({path: row[name] for path, row in tree.items()})


def test_the_self_weights_are_the_stacks(stacks):
    assert in_shop(column(nodes(top(*SAMPLES, "--tree")), "self")) == in_shop(stacks)


@pytest.mark.parametrize("profile", ["cpu", "alloc", "lock"])
def test_a_total_is_the_self_and_the_children_which_come_heaviest_first(profile):
    report = top(SHOP, "-p", profile, "--tree")
    tree = {(): {"self": 0, "total": report["total"]}} | nodes(report)
    for path, row in tree.items():
        children = [it["total"] for below, it in tree.items() if below and below[:-1] == path]
        assert row["total"] == row["self"] + sum(children)
        assert children == sorted(children, reverse=True)


@pytest.mark.parametrize("limit", [1, 15, 40])
def test_a_limit_keeps_the_heaviest_nodes_with_their_callers(limit):
    whole = column(nodes(top(*SAMPLES, "--tree")), "total")
    shown = column(nodes(data("top", *SAMPLES, "--tree", "-n", str(limit))), "total")
    assert shown.items() <= whole.items()
    assert sorted(shown.values()) == sorted(whole.values())[-limit:]


def test_the_text_indents_a_callee():
    lines = jheft("top", *SAMPLES, "--tree").stdout.splitlines()
    caller, callee = (
        next(line.index(name) for line in lines if name in line)
        for name in ["shop.Router.handle", "shop.Router.dispatch"]
    )
    assert callee > caller


def test_each_level_of_a_recursion_is_a_node(jvms):
    tree = nodes(top(jvms.record(25, "Stacks").path, *STEPS, "--tree"))
    totals = [row["total"] for row in tree.values() if row["name"] == "Stacks.descend"]
    assert totals == [300] * 63  # The JDK keeps 64 frames, and the last is `step`.


def test_trim_cuts_the_stacks_that_match_and_keeps_the_others(stacks):
    frame, expected = "shop.Router.dispatch", Counter()
    for stack, weight in stacks.items():
        below = stack[stack.index(frame) + 1 :] if frame in stack else stack
        expected[below or (frame,)] += weight  # The frame's own weight is not lost.
    trimmed = flame(*SAMPLES, "--trim", frame)
    assert in_shop(trimmed.stacks) == in_shop(expected)
    assert column(nodes(top(*SAMPLES, "--tree", "--trim", frame)), "self") == trimmed.stacks


def test_trim_cuts_at_the_innermost_match_of_any_pattern(jvms):
    steps = (jvms.record(25, "Stacks").path, *STEPS)
    assert flame(*steps, "--trim", "descend") == Profile.parse(
        "Stacks.step 300\nStacks.main;Stacks.step 21"
    )
    assert flame(*steps, "--trim", "descend", "--trim", r"\.main$") == Profile.parse(
        "Stacks.step 321"
    )


def test_filters_see_the_frames_that_trim_leaves_out(stacks):
    weight = sum(weight for stack, weight in stacks.items() if "shop.Router.handle" in stack)
    report = top(*SAMPLES, "--include", "Router.handle", "--trim", "Filter.Chain")
    assert report["total"] == weight
    assert "java.lang.Thread.run" not in [row["name"] for row in report["rows"]]


@pytest.mark.parametrize("flag", ["--by=thread", "--callers=shop.Router.handle"])
def test_a_tree_has_no_other_grouping(flag):
    assert_refused(attempt("top", SHOP, "--tree", flag), "--tree")
