"""How `top` groups and `flame` names frames, against the stacks that `jfr` prints."""

import re
import shutil
from collections import Counter

import pytest
from support.command import attempt, event_counts, flame, jheft, top
from support.jfr import epoch_nanos, jfr_events, values_of
from support.tools import SHOP

SAMPLES = (SHOP, "-p", "cpu", "--weight", "samples")
STEPS = ("--event", "test.Step", "--weight", "amount")


def class_of(frame):
    name = frame["method"]["type"]["name"].replace("/", ".")
    return re.sub(r"(\$\$Lambda|LambdaForm\$D?MH)\W.*", r"\1", name)


def method_of(frame):
    return f"{class_of(frame)}.{frame['method']['name']}"


def line_of(frame):
    line = frame["lineNumber"]
    return f"{method_of(frame)}:{line}" if line > 0 else method_of(frame)


def package_of(frame):
    return class_of(frame).rpartition(".")[0]


def stacks_of(event_type="jdk.ExecutionSample"):
    """Leaf first."""
    events = jfr_events(SHOP, "--events", event_type, "--stack-depth", "64")
    return [event["stackTrace"]["frames"] for event in values_of(events, event_type)]


def column(report, name):
    return {row["name"]: row[name] for row in report["rows"] if row[name]}


def in_shop(weights):
    """`jfr` leaves out hidden frames, which are the JDK's and those of lambdas."""
    return {
        name: weight
        for name, weight in weights.items()
        if name.startswith("shop") and "$$Lambda" not in name
    }


@pytest.fixture
def steps(jvms):
    return jvms.record(25, "Stacks").path


@pytest.mark.parametrize(
    ("key", "name_of"),
    [("method", method_of), ("line", line_of), ("class", class_of), ("package", package_of)],
)
def test_self_and_total(key, name_of):
    stacks = [[name_of(frame) for frame in stack] for stack in stacks_of()]
    report = top(*SAMPLES, "--by", key)
    assert column(report, "self") == Counter(stack[0] for stack in stacks)
    totals = Counter(name for stack in stacks for name in set(stack))
    assert in_shop(column(report, "total")) == in_shop(totals) != {}


def test_a_site_is_the_nearest_method_of_the_application():
    sites = Counter(
        next((name for name in map(method_of, stack) if name.startswith("shop.")), "")
        for stack in stacks_of()
    )
    assert in_shop(column(top(*SAMPLES, "--by", "site"), "self")) == in_shop(sites) != {}


def test_the_site_of_an_error_is_not_its_constructor():
    sites = column(top(SHOP, "-p", "exceptions"), "self")
    assert "java.lang.Error.<init>" not in sites
    assert sites["java.lang.invoke.MethodHandleNatives.resolve"] == 1


@pytest.mark.parametrize(("option", "step"), [("--callers", 1), ("--callees", -1)])
def test_callers_and_callees(option, step):
    method, expected = "shop.Spelling.distance", Counter()
    for stack in stacks_of():
        names = [method_of(frame) for frame in stack]
        if method in names and names.index(method) + step >= 0:
            expected[names[names.index(method) + step]] += 1
    assert column(top(*SAMPLES, option, method), "total") == expected != {}


def test_recursion_counts_once_in_a_total(steps):
    assert column(top(steps, *STEPS), "total")["Stacks.descend"] == 300


@pytest.mark.parametrize("profile", ["cpu", "wall", "alloc", "live", "lock", "io", "exceptions"])
def test_the_timeline_and_the_rows_add_up_to_the_total(profile):
    report = top(SHOP, "-p", profile)
    assert sum(report["timeline"]["weights"]) == report["total"] > 0
    assert sum(column(report, "self").values()) == report["total"]


def test_the_timeline_puts_each_sample_in_its_slice():
    timeline = top(*SAMPLES)["timeline"]
    expected = Counter(
        (epoch_nanos(sample["startTime"]) - timeline["startNanos"]) // timeline["sliceNanos"]
        for sample in values_of(jfr_events(SHOP), "jdk.ExecutionSample")
    )
    assert timeline["weights"] == [expected[index] for index in range(len(timeline["weights"]))]


@pytest.mark.parametrize("profile", ["cpu", "alloc", "lock", "io"])
def test_ranges_add_up(profile):
    ranges = [("--to", "3s"), ("--from", "3s", "--to", "-3s"), ("--from", "-3s")]
    parts = [flame(SHOP, "-p", profile, *limits).stacks for limits in ranges]
    assert sum(parts, Counter()) == flame(SHOP, "-p", profile).stacks


def test_lines():
    assert flame(*SAMPLES, "--lines").leaves() == Counter(line_of(it[0]) for it in stacks_of())


def test_simple_names():
    expected = Counter(".".join(method_of(it[0]).split(".")[-2:]) for it in stacks_of())
    assert flame(*SAMPLES, "--simple").leaves() == expected


def test_kinds():
    marks = {"Interpreted": "_[0]", "JIT compiled": "_[j]", "Inlined": "_[i]"}
    expected = Counter(method_of(it[0]) + marks[it[0]["type"]] for it in stacks_of())
    assert flame(*SAMPLES, "--kinds").leaves() == expected


def test_signatures_tell_overloads_apart(steps):
    assert flame(steps, *STEPS).leaves() == {"Stacks.step": 321}
    expected = {"Stacks.step(int)": 301, "Stacks.step(String, long[])": 20}
    assert flame(steps, *STEPS, "--signatures").leaves() == expected
    assert column(top(steps, *STEPS, "--signatures"), "self") == expected


def test_a_stack_that_lost_its_root_is_marked(steps):
    assert flame(steps, *STEPS).roots() == {"Stacks.main": 21, "[truncated]": 300}


def test_two_dumps_of_one_recording_count_once(steps):
    earlier = steps.with_name("earlier.jfr")
    assert flame(earlier, *STEPS).total == 21
    assert flame(earlier, steps, *STEPS).total == flame(steps, earlier, *STEPS).total == 321
    assert event_counts(earlier, steps)["test.Step"] == 3


@pytest.mark.parametrize(
    "command", ["flame --format collapsed", "top", "gc", "summary", "print", "metadata", "view gc"]
)
@pytest.mark.parametrize("name", ["input.jfr", "other.json"])
def test_output_never_replaces_a_recording(tmp_path, command, name):
    for copy in ["input.jfr", "other.json"]:
        shutil.copy(SHOP, tmp_path / copy)
    outcome = attempt(*command.split(), tmp_path / "input.jfr", "-o", tmp_path / name)
    assert outcome.status == 2
    unchanged = (tmp_path / name).read_bytes() == SHOP.read_bytes()
    assert unchanged


def test_output_replaces_earlier_output(tmp_path):
    output = tmp_path / "top.json"
    output.write_text("stale" * 100_000)
    jheft("top", SHOP, "-o", output)
    assert output.read_text() == jheft("top", SHOP, "--json").stdout
