"""Recordings of Parcels.java, whose properties set what an operation costs."""

import shlex
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

import pytest
from support.chunks import split_into_chunks
from support.command import attempt, data, jheft
from support.comparisons import compare, metric, percentile, sides
from support.faults import caveats
from support.jfr import jfr_events, nanos, values_of
from support.lab import DEBUGGER
from support.live import assert_refused
from support.pages import Page
from support.tools import SHOP, jdk_tool

OPERATION = ["--operation", "parcels.Delivery"]
MIB = 1 << 20
# Each side's options. A delivery takes 40 ms and wraps in 1 MiB, unless they say otherwise.
SIDES = {
    "base": [],
    "slower": ["-Ddrive=80"],
    "labelled": ["-Dwrapping=0", "-Dlabel=3072"],
    "crowded": ["-Ddrive=20", "-Dcouriers=6"],
    "resting": ["-Drest=120"],
    "retuned": ["-Ddrive=20", "-XX:MaxGCPauseMillis=50"],
}
# This JDK has an event for each allocation buffer, so small buffers make its estimates close.
JDK = 11
BASE = ["-Ddrive=40", "-Dwrapping=1024", "-Xmn16m", "-XX:TLABSize=64k", "-XX:-ResizeTLAB"]


@pytest.fixture(scope="module")
def runs(lab):
    def record(options):
        return lab.record(JDK, "Parcels", "profile", *BASE, *options, seconds=3)

    with ThreadPoolExecutor(3) as pool:
        return {side: list(pool.map(record, [options] * 3)) for side, options in SIDES.items()}


def deliveries(file):
    events = jfr_events(file, "--events", "parcels.Delivery")
    return [nanos(it["duration"]) for it in values_of(events, "parcels.Delivery")]


def test_latency_is_what_the_jdk_reads(runs):
    found = compare(runs["base"], runs["slower"], *OPERATION)
    for percent in [50, 95]:
        for file, value in zip(
            runs["base"], metric(found, f"p{percent}")["beforeRuns"], strict=True
        ):
            low, high = (percentile(deliveries(file), percent + it) for it in (-1, 1))
            assert 0.995 * low <= value <= 1.005 * high


def test_fewer_operations_because_each_is_slower_is_a_result(runs):
    found = compare(runs["base"], runs["slower"], *OPERATION)
    assert (found["kind"], found["verdict"]) == ("recordings", "worse"), found["caveats"]
    assert metric(found, "p50")["change"] == pytest.approx(1, abs=0.2)
    two_couriers = 2e9 / fmean(deliveries(runs["base"][0]))
    assert metric(found, "throughput")["beforeRuns"][0] == pytest.approx(two_couriers, rel=0.15)
    assert compare(runs["slower"], runs["base"], *OPERATION)["verdict"] == "better"


def test_costs_are_per_operation_or_per_second(runs):
    each = compare(runs["base"], runs["slower"], *OPERATION)
    assert metric(each, "allocation")["before"] == pytest.approx(MIB, rel=0.2)
    assert metric(each, "allocation")["after"] == pytest.approx(MIB, rel=0.2)

    a_second = compare(runs["base"], runs["slower"])
    assert {it["name"] for it in a_second["metrics"]} >= {"cpu", "allocation", "lock", "gc-pause"}
    rate = metric(each, "throughput")["before"]
    assert metric(a_second, "allocation")["before"] == pytest.approx(rate * MIB, rel=0.2)
    assert metric(a_second, "allocation")["change"] == pytest.approx(-0.5, abs=0.12)


def test_where_it_moved(runs):
    found = compare(runs["base"], runs["labelled"], *OPERATION, "--metric", "allocation")
    assert found["verdict"] == "worse", found["caveats"]
    label, wrap, *_ = [it for it in found["moves"] if it["profile"] == "alloc"]
    assert (label["name"], label["before"], label["per"]) == ("Parcels.label", 0, "operation")
    assert label["after"] == pytest.approx(3 * MIB, rel=0.2)
    assert (wrap["name"], wrap["after"]) == ("Parcels.wrap", 0)
    assert (label["noise"], wrap["noise"]) == (False, False)


def test_the_flame_graph_has_what_vanished_and_matches_lambdas(runs, tmp_path):
    file = tmp_path / "diff.html"
    jheft(*sides(runs["base"], runs["labelled"]), *OPERATION, "-p", "alloc", "-o", file)
    page = Page(file.read_text()).data
    names = [page["names"][frame] for frame in page["frame"]]

    def below(name):
        start = names.index(name)
        end = next(
            (
                at
                for at in range(start + 1, len(names))
                if page["depth"][at] <= page["depth"][start]
            ),
            len(names),
        )
        return [sum(page[side][start:end]) for side in ["before", "self"]]

    assert below("Parcels.wrap") == pytest.approx([MIB, 0], rel=0.2)
    assert below("Parcels.label") == pytest.approx([0, 3 * MIB], rel=0.2)
    assert names.count("Parcels.work") == 1


@pytest.mark.parametrize("side", ["crowded", "resting"])
def test_another_load_gives_no_verdict(runs, side):
    found = compare(runs["base"], runs[side], *OPERATION)
    assert found["verdict"] == "inconclusive"
    assert "load-differs" in caveats(found)
    gate = attempt(*sides(runs["base"], runs[side]), *OPERATION, "--fail-on-regression", "5%")
    assert gate.status == 1


def test_other_flags_are_listed_and_keep_the_verdict(runs):
    found = compare(runs["base"], runs["retuned"], *OPERATION)
    assert found["verdict"] == "better", found["caveats"]
    assert "MaxGCPauseMillis" in str(caveats(found)["flags-differ"])


def test_another_jvm_is_listed(lab, runs):
    newer = lab.record(21, "Parcels", "profile", *BASE, seconds=1)
    assert "jvm-differs" in caveats(compare(runs["base"], [newer], *OPERATION))


def test_one_run_with_a_debugger_spoils_the_verdict(lab, runs):
    debugged = lab.record(JDK, "Parcels", "profile", *BASE, *SIDES["slower"], DEBUGGER)
    found = compare(runs["base"], [*runs["slower"], debugged], *OPERATION)
    assert found["verdict"] == "inconclusive"
    assert "debugger" in caveats(found)


def test_skip_leaves_out_the_warm_up(lab, runs):
    rushed = [lab.record(JDK, "Parcels", "profile", *BASE, "-Drush=1500", warm_up=0, seconds=4)]
    assert metric(compare(runs["base"], rushed, *OPERATION), "p95")["after"] >= 120e6
    skipped = compare(runs["base"], rushed, *OPERATION, "--skip", "2s")
    assert metric(skipped, "p95")["after"] < 120e6
    assert metric(skipped, "throughput")["after"] == pytest.approx(2 / 0.04, rel=0.25)
    assert_refused(attempt(*sides(runs["base"], rushed), "--skip", "1h"), "--skip")


def test_the_chunks_of_one_jvm_are_one_run(payments, runs, tmp_path):
    chunks = split_into_chunks(payments.path.read_bytes(), tmp_path)
    assert len(chunks) > 1
    assert compare(chunks, runs["base"])["runs"] == {"before": 1, "after": 3}


def test_an_operation_that_is_not_there(runs):
    outcome = attempt(*sides(runs["base"], runs["slower"]), "--operation", "parcels.Pickup")
    assert_refused(outcome, "parcels.Pickup", "parcels.Delivery")
    assert_refused(attempt(*sides(runs["base"], [SHOP]), *OPERATION), "shop.Request")


def test_the_same_recording_on_both_sides():
    assert_refused(attempt(*sides([SHOP], [SHOP])), "shop.jfr", "both")


def shift(lab, diary, side, drive):
    java = [
        jdk_tool(JDK, "java"),
        f"-Ddrive={drive}",
        "-Dshift=1000",
        "-cp",
        lab.classes,
        "Parcels",
    ]
    return f"echo {side} >> {diary} && {shlex.join(map(str, java))}"


def test_runs_records_both_commands_in_turn(lab, tmp_path):
    diary, kept = tmp_path / "diary", tmp_path / "kept"
    commands = [
        "--before-cmd",
        shift(lab, diary, "before", 90),
        "--after-cmd",
        shift(lab, diary, "after", 30),
    ]
    found = data("compare", "--runs", "3", *commands, "--keep", kept, *OPERATION)
    assert (found["verdict"], found["runs"]) == ("better", {"before": 3, "after": 3})

    order = diary.read_text().split()
    assert [sorted(order[at : at + 2]) for at in (0, 2, 4)] == [["after", "before"]] * 3
    again = compare(*(sorted(kept.glob(f"{side}*")) for side in ["before", "after"]), *OPERATION)
    assert again["metrics"] == found["metrics"]

    assert_refused(attempt("compare", "--runs", "3", *commands, "--keep", kept), "kept")
    assert diary.read_text().split() == order


@pytest.mark.parametrize(("command", "word"), [("exit 3", "3"), ("true", "recording")])
def test_a_command_that_fails_or_starts_no_jvm(command, word):
    outcome = attempt("compare", "--runs", "2", "--before-cmd", command, "--after-cmd", command)
    assert_refused(outcome, word)
