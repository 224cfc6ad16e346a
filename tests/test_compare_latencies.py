"""Lists of latencies: the verdict, the gate, and files as other programs save them."""

import gzip
import json
import random

import pytest
from support.command import attempt, jheft
from support.comparisons import (
    STEADY,
    compare,
    latencies,
    metric,
    percentile,
    scaled_lists,
    sides,
    write_lists,
)
from support.faults import caveats
from support.live import assert_refused
from support.pages import markdown_page
from support.tools import SHOP

NOISY = [1.0, 1.2, 0.85, 1.1, 0.9]
MILLISECOND = 1e6


@pytest.fixture
def before(tmp_path):
    return scaled_lists(tmp_path, "before", 1)


@pytest.mark.parametrize(("scale", "verdict"), [(0.8, "better"), (1.25, "worse"), (1.002, "same")])
def test_a_planted_change(tmp_path, before, scale, verdict):
    found = compare(before, scaled_lists(tmp_path, "after", scale), "--unit", "ms")
    assert (found["verdict"], found["kind"]) == (verdict, "latencies")
    assert found["runs"] == {"before": 5, "after": 5}
    for percent in [50, 95, 99]:
        it = metric(found, f"p{percent}")
        expected = [percentile(latencies(run), percent) * MILLISECOND for run in STEADY]
        assert it["beforeRuns"] == pytest.approx(expected, rel=0.01)
        assert it["change"] == pytest.approx(scale - 1, abs=0.002)
        assert it["low"] < scale - 1 < it["high"]
        assert (it["verdict"], it["primary"]) == (verdict, percent != 99)


def test_noise_is_not_sameness_and_more_runs_would_settle_it(tmp_path):
    found = compare(
        scaled_lists(tmp_path, "before", 1, NOISY), scaled_lists(tmp_path, "after", 0.9, NOISY)
    )
    assert found["verdict"] == "inconclusive"
    assert found["runsNeeded"] > 5


def test_the_tolerance_says_what_is_the_same(tmp_path):
    files = (
        scaled_lists(tmp_path, "before", 1, NOISY),
        scaled_lists(tmp_path, "after", 1.001, NOISY),
    )
    assert compare(*files)["verdict"] == "inconclusive"
    found = compare(*files, "--tolerance", "60%")
    assert (found["verdict"], found["tolerance"]) == ("same", 0.6)


def test_one_run_a_side_proves_nothing_however_long(tmp_path):
    found = compare(
        write_lists(tmp_path, "before", [latencies(1, count=50_000)]),
        write_lists(tmp_path, "after", [latencies(0.5, count=50_000)]),
    )
    assert (found["verdict"], found["runsNeeded"]) == ("inconclusive", 5)
    assert "few-runs" in caveats(found)
    assert metric(found, "p50")["change"] == pytest.approx(-0.5, abs=0.002)
    assert metric(found, "p50")["low"] is None


def stretched(tmp_path, body, tail):
    """Scales the slowest tenth apart from the rest."""
    cut = percentile(latencies(1), 90)
    runs = [[run * it * (tail if it > cut else body) for it in latencies(1)] for run in STEADY]
    return write_lists(tmp_path, "after", runs)


def test_a_clear_move_in_one_primary_metric_decides(tmp_path, before):
    found = compare(before, stretched(tmp_path, 1, 1.5))
    assert [metric(found, it)["verdict"] for it in ["p50", "p95"]] == ["same", "worse"]
    assert found["verdict"] == "worse"


def test_opposite_moves_decide_nothing_until_a_metric_is_picked(tmp_path, before):
    after = stretched(tmp_path, 0.7, 1.5)
    assert compare(before, after)["verdict"] == "inconclusive"
    assert compare(before, after, "--metric", "p50")["verdict"] == "better"
    assert compare(before, after, "--metric", "p99")["verdict"] == "worse"


def test_identical_code_is_seldom_better_or_worse(tmp_path):
    chance = random.Random(7)

    def side(name, scale):
        runs = [scale * chance.lognormvariate(0, 0.03) for _ in range(5)]
        values = [[run * chance.lognormvariate(2, 0.3) for _ in range(1000)] for run in runs]
        return write_lists(tmp_path, name, values)

    def verdicts(scale):
        return [compare(side("before", 1), side("after", scale))["verdict"] for _ in range(100)]

    # Each bound is two standard deviations from the promised 5% and 90%.
    assert sum(it in ("better", "worse") for it in verdicts(1)) <= 9
    assert verdicts(1.1).count("worse") >= 84


@pytest.mark.parametrize(
    ("scale", "runs", "gate", "status"),
    [
        (1.25, 5, "5%", 1),
        (1.25, 5, "40%", 0),
        (0.8, 5, "5%", 0),
        (1.002, 5, "5%", 0),
        (0.8, 1, "5%", 1),
    ],
)
def test_fail_on_regression(tmp_path, before, scale, runs, gate, status):
    after = scaled_lists(tmp_path, "after", scale)
    outcome = attempt(*sides(before[:runs], after[:runs]), "--fail-on-regression", gate)
    assert outcome.status == status, outcome.stderr
    assert "p95" in outcome.stdout


def test_text_markdown_and_json_agree(tmp_path, before):
    files = sides(before, scaled_lists(tmp_path, "after", 0.8))
    jheft(*files, "-o", tmp_path / "out.md")
    jheft(*files, "-o", tmp_path / "out.json")
    page = markdown_page((tmp_path / "out.md").read_text())
    assert json.loads((tmp_path / "out.json").read_text())["verdict"] == "better"
    assert page.tags["table"] >= 1
    for text in [page.text, jheft(*files).stdout]:
        assert "better" in text.lower()
        assert "20.0%" in text


def test_a_folder_stands_for_its_runs(tmp_path):
    for side, scale in [("before", 1), ("after", 0.8)]:
        (tmp_path / side).mkdir()
        scaled_lists(tmp_path / side, side, scale)
    found = compare([tmp_path / "before"], [tmp_path / "after"])
    assert (found["verdict"], found["runs"]) == ("better", {"before": 5, "after": 5})


def lines(row, header="", end="\n"):
    rows = [row(number, value) for number, value in enumerate(latencies(1))]
    return "".join(line + end for line in [*filter(None, [header]), *rows])


def plain(_, value):
    return str(value)


def comma(value):
    return str(value).replace(".", ",")


# The file's bytes, and the flags that it needs beside --unit ms.
SAVED = {
    "CRLF": (lines(plain, end="\r\n").encode(), ""),
    "no final newline": (lines(plain).rstrip().encode(), ""),
    "blank lines and padding": (lines(lambda _, it: f"  {it}\t\n").encode(), ""),
    "exponents": (lines(lambda _, it: f"{it:E}").encode(), ""),
    "UTF-8 mark": (lines(plain, end="\r\n").encode("utf-8-sig"), ""),
    "UTF-16": (lines(plain, end="\r\n").encode("utf-16"), ""),
    "UTF-16 big-endian": (("\ufeff" + lines(plain)).encode("utf-16-be"), ""),
    "gzip": (gzip.compress(lines(plain).encode()), ""),
    "header": (lines(plain, "latency").encode(), ""),
    "decimal commas": (lines(lambda _, it: comma(it), end="\r\n").encode(), ""),
    "quoted decimal commas": (
        lines(lambda n, it: f'{n},"{comma(it)}"', "id,took").encode(),
        "--column took",
    ),
    "semicolons": (
        lines(lambda n, it: f"{comma(it)};{n}", "Dauer;Nr", "\r\n").encode("utf-8-sig"),
        "--column Dauer",
    ),
    "tabs in UTF-16": (
        lines(lambda n, it: f"{n}\t{it}", "id\ttook", "\r\n").encode("utf-16"),
        "--column took",
    ),
    "Windows-1252": (
        lines(lambda _, it: f"café;{comma(it)}", "page;temps", "\r\n").encode("cp1252"),
        "--column temps",
    ),
    "JMeter": (
        lines(
            lambda n, it: f'{1_700_000_000_000 + n},{it},"Search, ""fuzzy""",200',
            "timeStamp,elapsed,label,responseCode",
        ).encode(),
        "--column elapsed",
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_another_program_saved_it(tmp_path, form):
    content, flags = SAVED[form]
    files = [tmp_path / "before.csv", tmp_path / "after.csv"]
    files[0].write_bytes(content)
    column = flags.split()[-1:]
    files[1].write_text("".join(f"{it}\n" for it in [*column, *latencies(2)]))

    found = compare(files[:1], files[1:], "--unit", "ms", *flags.split())
    for percent in [50, 95]:
        expected = percentile(latencies(1), percent) * MILLISECOND
        assert metric(found, f"p{percent}")["before"] == pytest.approx(expected, rel=0.003)


@pytest.mark.parametrize(("unit", "nanos"), [("ns", 1), ("us", 1e3), ("ms", 1e6), ("s", 1e9)])
def test_units(tmp_path, unit, nanos):
    files = write_lists(tmp_path, "run", [[700] * 30, [900] * 30])
    it = metric(compare(files[:1], files[1:], "--unit", unit), "p50")
    assert it["unit"] == "nanoseconds"
    assert [it["before"], it["after"]] == pytest.approx([700 * nanos, 900 * nanos], rel=0.001)


def test_latencies_of_zero_give_no_false_figure(tmp_path):
    outcome = jheft(
        *sides(
            *(
                write_lists(tmp_path, side, [[0] * n for n in runs])
                for side, runs in [("before", [20, 21, 22]), ("after", [23, 24, 25])]
            )
        )
    )
    assert not {"NaN", "inf", "worse", "better"} & set(outcome.stdout.replace("%", " ").split())


@pytest.mark.parametrize(
    ("content", "flags", "words"),
    [
        ("", "", []),
        ("latency\n", "", []),
        ("12\n13\ntimeout\n14\n", "", ["3"]),
        ("12\n-13\n14\n", "", ["2"]),
        ("12\nNaN\n14\n", "", ["2"]),
        ("alpha,beta\n1,2\n3,4\n", "", ["alpha", "beta", "--column"]),
        ("alpha,beta\n1,2\n3,4\n", "--column gamma", ["alpha", "beta", "gamma"]),
    ],
)
def test_a_bad_list_is_refused_with_its_line_or_its_columns(
    tmp_path, before, content, flags, words
):
    (tmp_path / "bad.csv").write_text(content)
    outcome = attempt(*sides([tmp_path / "bad.csv"], before), *flags.split())
    assert_refused(outcome, "bad.csv")
    assert [it for it in words if it not in outcome.stderr.replace(str(tmp_path), "")] == []


def test_sides_of_different_kinds(before):
    assert_refused(attempt(*sides(before, [SHOP])), "latenc", "recording")
    assert_refused(attempt(*sides([before[0], SHOP], before[1:])), "latenc", "recording")


def test_the_same_file_on_both_sides(tmp_path, before):
    assert_refused(attempt(*sides(before[:3], before[2:])), before[2].name, "both")
    (tmp_path / "link.txt").symlink_to(before[0])
    assert_refused(attempt(*sides(before[:1], [tmp_path / "link.txt"])), "both")


def test_a_file_given_twice_is_not_two_runs(tmp_path, before):
    after = scaled_lists(tmp_path, "after", 0.8)
    outcome = attempt(*sides(before[:1] * 5, after[:1] * 5), "--json")
    assert outcome.status == 2 or json.loads(outcome.stdout)["verdict"] == "inconclusive"


def test_bad_arguments(tmp_path, before):
    files = sides(before[:2], before[2:])
    assert_refused(attempt("compare", "--before", *before), "--after")
    assert_refused(attempt(*files, "--metric", "p42x"), "p42x", "p95")
    assert_refused(attempt(*files, "--tolerance", "lots"), "lots")
    assert_refused(attempt(*sides(before, [tmp_path / "gone.txt"])), "gone.txt")


def test_the_output_never_replaces_an_input(tmp_path, before):
    file = before[0].rename(tmp_path / "run.md")
    content = file.read_bytes()
    assert_refused(attempt(*sides([file], before[1:]), "-o", file))
    assert file.read_bytes() == content
