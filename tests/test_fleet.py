"""A folder of many JVMs, with one odd one out and one file that cannot be read."""

import json
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.command import flame, jheft, top
from support.faults import finding, report
from support.jfr import jfr_events, nanos, values_of

ODD = "pod-3.jfr"
BAD = "pod-2-cut.jfr"
# Each file's JDK and program.
PODS = {f"pod-{it}.jfr": (jdk, "healthy.Conveyor") for it, jdk in enumerate([11, 17, 21, 25, 25])}
PODS[ODD] = (25, "BoxOffice")
PARKS = ("--event", "jdk.ThreadPark", "--weight", "duration")


@pytest.fixture(scope="module")
def fleet(lab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    with ThreadPoolExecutor(len(PODS)) as pool:
        files = pool.map(lambda pod: lab.record(*pod, "profile"), PODS.values())
        for name, file in zip(PODS, files, strict=True):
            shutil.copy(file, folder / name)
    (folder / BAD).write_bytes((folder / ODD).read_bytes()[:40])
    return folder


@pytest.fixture(scope="module")
def parked(fleet):
    """The nanoseconds in each file, as the JDK reads them."""

    def total(name):
        events = jfr_events(fleet / name, "--events", "ThreadPark", "--stack-depth", "0")
        return sum(nanos(it["duration"]) for it in values_of(events, "jdk.ThreadPark"))

    return {name: total(name) for name in PODS}


def test_a_flame_graph_adds_the_jvms_up(fleet, parked):
    whole = flame(fleet, *PARKS)
    assert whole.total == pytest.approx(sum(parked.values()), rel=1e-4)
    each = [flame(fleet / name, *PARKS).stacks for name in PODS if parked[name]]
    assert whole.stacks == sum(each, Counter())


def test_top_by_source_has_a_row_for_each_jvm(fleet, parked):
    rows = top(fleet, *PARKS, "--by", "source")["rows"]
    totals = {name: row["total"] for row in rows for name in PODS if name in row["name"]}
    assert len(totals) == len(rows)
    assert totals == pytest.approx({name: it for name, it in parked.items() if it}, rel=1e-4)


def test_top_by_source_says_where_the_odd_one_waits(fleet):
    first = top(fleet, "-p", "lock", "--by", "source")["rows"][0]["name"]
    assert ODD in first
    assert "BoxOffice$Printer.issue" in first


def test_the_report_puts_the_odd_one_first(fleet):
    found = report(fleet, "--by", "source")
    odd, *others = found["sources"]
    assert (odd["file"], odd["sharedBy"]) == (str(fleet / ODD), 1)
    assert "Printer.issue" in odd["title"]
    assert {it["file"] for it in others} == {str(fleet / name) for name in PODS if name != ODD}
    assert {it["severity"] for it in others} <= {None, "info"}

    contention = finding(found, "lock-contention")
    assert contention == found["findings"][0]
    assert f"in 1 of {len(PODS)} JVMs" in contention["title"]
    assert ODD in json.dumps(contention["evidence"])


def test_the_others_do_not_water_its_fault_down(fleet):
    alone = finding(report(fleet / ODD), "lock-contention")
    assert finding(report(fleet), "lock-contention")["cost"] == alone["cost"]


def test_run_keeps_to_the_jvm_of_that_row(fleet):
    odd, *_, healthy = report(fleet, "--by", "source")["sources"]
    assert finding(report(fleet, "--run", str(odd["run"])), "lock-contention")
    found = report(fleet, "--run", str(healthy["run"]))
    assert "lock-contention" not in [it["rule"] for it in found["findings"]]


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_every_format_lists_the_jvms(fleet, form):
    text = jheft("report", fleet, "--by", "source", "--format", form).stdout
    assert [name for name in PODS if name not in text] == []


@pytest.mark.parametrize(
    "command", ["flame -p lock --format collapsed", "top -p lock --by source", "report --by source"]
)
def test_the_bad_file_is_named_once_and_skipped(fleet, command):
    outcome = jheft(*command.split(), fleet)
    [warning] = [line for line in outcome.stderr.splitlines() if BAD in line]
    assert warning.startswith("jheft: warning: ")
    assert outcome.stdout == jheft(*command.split(), *(fleet / name for name in PODS)).stdout
