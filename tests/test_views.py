"""`view` against JDK 25's `jfr view`, and against `top` where ours weighs and theirs counts."""

import re
from collections import Counter

import pytest
from support.command import attempt, data, event_counts, jheft, top
from support.jfr import jfr, jfr_events, nanos, values_of
from support.tools import SHOP

SCALES = {
    "%": 0.01,
    "ms": 10**6,
    "s": 10**9,
    "bytes": 1,
    "byte": 1,
    "kB": 1 << 10,
    "MB": 1 << 20,
    "GB": 1 << 30,
    "Hz": 1,
    None: 1,
}
FIGURE = re.compile(r"(?<!\S)(-?[\d,]+)(?:\.(\d+))?(?: ?(%|ms|s|bytes?|[kMG]B|Hz))?(?!\S)")
MINUTES = re.compile(r"(\d+) m (\d+) s")

# The views that neither weigh nor group in another way than the JDK's, and have data in the shop.
UNWEIGHTED = """
    class-loaders class-modifications compiler-configuration compiler-statistics
    contention-by-address contention-by-class contention-by-site contention-by-thread cpu-load
    cpu-load-samples cpu-tsc deoptimizations-by-reason events-by-count events-by-name
    gc gc-concurrent-phases gc-configuration gc-cpu-time gc-parallel-phases
    gc-pauses gc-references heap-configuration latencies-by-type
    memory-leaks-by-class safepoints socket-reads-by-host socket-writes-by-host thread-allocation
    thread-count thread-cpu-load vm-operations
"""


def jdk_views():
    listing = jfr("help", "view").partition("Java virtual machine views:")[2]
    return re.sub(r".* views:", "", listing.partition("The <view>")[0]).split()


def figures(line):
    """Each number in a line of `jfr view`, as exact as its digits."""
    line = MINUTES.sub(lambda time: f"{int(time[1]) * 60 + int(time[2])}.0 s", line)
    return [
        pytest.approx(
            float(f"{whole.replace(',', '')}.{decimals or 0}") * SCALES[unit or None],
            abs=SCALES[unit] * 10 ** -len(decimals) if unit and (decimals or unit == "ms") else 0,
            rel=0.01 if unit == "s" else 0,
        )
        for whole, decimals, unit in FIGURE.findall(line)
    ]


def has_figures(row, line):
    """Ours may have more columns, and numbers inside a name are no figures."""
    for name in sorted((cell for cell in row if isinstance(cell, str)), key=len, reverse=True):
        line = line.replace(name, "", 1)
    cells = (cell for cell in row if type(cell) in (int, float))
    return all(any(cell == figure for cell in cells) for figure in figures(line))


@pytest.mark.parametrize("jdk", [8, 17, 25])
def test_every_view_of_the_jdk_runs(jvms, jdk):
    path, names = jvms.record(jdk, "FieldTypes", "profile").path, jdk_views()
    assert len(names) > 75
    for name in names:
        view = data("view", name, path)
        assert view["title"]
        assert all(len(row) == len(view["columns"]) for row in view["rows"]), name
        assert view["rows"] or view["notes"], name


@pytest.mark.parametrize("name", UNWEIGHTED.split())
def test_figures_equal_the_jdks(name):
    view = data("view", name, SHOP)
    lines = jfr("view", "--width", "200", name, SHOP).splitlines()
    rule = next(index for index, line in enumerate(lines) if line.startswith("---"))
    lines = [line for line in lines[rule + 1 :] if line.strip()]
    if view["form"]:
        lines = ["  ".join(line.partition(": ")[2] for line in lines)]
    assert len(view["rows"]) == len(lines)
    assert any(figures(line) for line in lines)
    assert [line for line in lines if not any(has_figures(row, line) for row in view["rows"])] == []


def test_pause_phases_of_one_name_stay_apart_by_level():
    """`jfr view` merges them, so the expected values come from the events."""
    expected = Counter()
    for event in jfr_events(SHOP, "--events", "GCPhasePause*"):
        expected[event["type"], event["values"]["name"]] += nanos(event["values"]["duration"])
    rows = data("view", "gc-pause-phases", SHOP)["rows"]
    found = {("jdk." + row[0].replace(" ", ""), row[1]): row[-1] for row in rows}
    assert found == pytest.approx(expected, abs=10)


@pytest.mark.parametrize(
    ("name", "label", "options"),
    [
        ("allocation-by-class", "Allocated", "-p alloc --by target"),
        ("allocation-by-site", "Allocated", "-p alloc --signatures"),
        ("allocation-by-thread", "Allocated", "-p alloc --by thread"),
        ("hot-methods", "Time", "-p cpu --signatures"),
        ("exception-by-type", "Count", "-p exceptions --by target"),
        ("exception-by-site", "Count", "-p exceptions --signatures"),
    ],
)
def test_weighted_views_equal_top(name, label, options):
    view = data("view", name, SHOP)
    column = [column["label"] for column in view["columns"]].index(label)
    weights = {row["name"]: row["self"] for row in top(SHOP, *options.split())["rows"]}
    assert {row[0]: row[column] for row in view["rows"]}.items() <= weights.items()
    assert [row[column] for row in view["rows"]] == sorted(weights.values(), reverse=True)[
        : len(view["rows"])
    ]
    assert view["rows"]


def test_the_list_has_the_jdks_views_and_marks_those_with_data():
    marks = {
        name: mark == "*"
        for mark, name in re.findall(r"^ ([* ]) (\S+)", jheft("view", SHOP).stdout, re.MULTILINE)
    }
    assert set(jdk_views()) <= set(marks)
    assert marks == {name: bool(data("view", name, SHOP)["rows"]) for name in marks}
    assert set(marks) <= set(jheft("view").stdout.split())


@pytest.mark.parametrize("name", ["shop.Request", "Request"])
def test_an_event_type_is_a_table(name):
    expected = values_of(jfr_events(SHOP), "shop.Request")
    assert Counter(tuple(row[-3:]) for row in data("view", name, SHOP)["rows"]) == Counter(
        (event["requestId"], event["path"], event["status"]) for event in expected
    )


def test_every_event_type_has_a_row_for_each_event():
    expected = Counter(event["type"] for event in jfr_events(SHOP))
    assert set(expected) <= set(event_counts(SHOP))
    assert {name: len(data("view", name, SHOP)["rows"]) for name in expected} == expected


def test_a_filter_applies_to_a_view():
    assert [row[1] for row in data("view", "gc", SHOP, "--where", "gcId<9")["rows"]] == [7, 8]


@pytest.mark.parametrize("name", ["hot-methods", "contention-by-site", "gc-pause-phases"])
def test_a_table_fits_the_width(name):
    lines = jheft("view", name, SHOP, "--width", "80").stdout.splitlines()
    rule = next(index for index, line in enumerate(lines) if line.startswith("---"))
    assert max(map(len, lines[rule - 1 : rule + 3])) <= 80


@pytest.mark.parametrize(
    ("arguments", "meant"),
    [
        (("gc-pause",), "gc-pauses"),
        (("jdk.CPULod",), "jdk.CPULoad"),
        (("gc", "--where", "gcid=7"), "gcId"),
    ],
    ids=str,
)
def test_an_unknown_name_gets_the_nearest(arguments, meant):
    outcome = attempt("view", *arguments, SHOP)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert meant in outcome.stderr


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("pinned-threads", "jdk.VirtualThreadPinned#enabled=true"),
        ("native-memory-committed", "-XX:NativeMemoryTracking"),
        ("jdk.ClassLoad", "jdk.ClassLoad#enabled=true"),
    ],
)
def test_a_view_without_data_names_the_setting(name, setting):
    assert setting in jheft("view", name, SHOP).stdout
