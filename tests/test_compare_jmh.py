"""JMH's results: each benchmark in its own direction and unit, with the fork as the run."""

from statistics import fmean

import pytest
from support.command import attempt
from support.comparisons import (
    STEADY,
    compare,
    jmh_metric,
    jmh_result,
    metric,
    sides,
    t_interval,
    write_jmh,
)
from support.faults import caveats
from support.live import assert_refused

# Student's t at 8 degrees of freedom, two-sided, for 4% and for a tenth of that.
T_OF_ONE = 2.449
T_OF_TEN = 3.991


def forks(mean):
    return [mean * it for it in STEADY]


@pytest.fixture
def compared(tmp_path):
    def run(before, after, *flags):
        files = write_jmh(tmp_path / "a.json", *before), write_jmh(tmp_path / "b.json", *after)
        return compare(*files, *flags)

    return run


@pytest.mark.parametrize(
    ("mode", "unit", "verdict"),
    [("avgt", "ns/op", "worse"), ("ss", "ms/op", "worse"), ("thrpt", "ops/s", "better")],
)
def test_a_higher_score_in_each_mode(compared, mode, unit, verdict):
    found = compared(*([jmh_result("a.B.run", forks(it), mode, unit)] for it in (100, 120)))
    assert (found["kind"], found["verdict"]) == ("jmh", verdict)
    assert (found["runs"], found["caveats"]) == ({"before": 5, "after": 5}, [])
    assert metric(found, "score")["change"] == pytest.approx(0.2)
    assert metric(found, "score")["higherIsBetter"] == (mode == "thrpt")


@pytest.mark.parametrize(("benchmarks", "t"), [(1, T_OF_ONE), (10, T_OF_TEN)])
def test_the_interval_is_students_corrected_for_the_number_of_benchmarks(compared, benchmarks, t):
    found = compared(
        *([jmh_result(f"a.B.run{n}", forks(it)) for n in range(benchmarks)] for it in (100, 80))
    )
    it = metric(found, "score", "run0")
    assert it["beforeRuns"] == pytest.approx(forks(100))
    expected = t_interval(forks(100), forks(80), t)
    assert [it["low"], it["high"]] == pytest.approx(expected, abs=0.00005)


@pytest.mark.parametrize(
    ("mode", "before", "after"),
    [("avgt", (2000, "ns/op"), (2, "us/op")), ("thrpt", (3, "ops/ms"), (180_000, "ops/min"))],
)
def test_units_are_converted(compared, mode, before, after):
    found = compared(*([jmh_result("a.B.run", forks(n), mode, it)] for n, it in (before, after)))
    assert found["verdict"] == "same"
    assert metric(found, "score")["change"] == pytest.approx(0, abs=1e-9)


def test_results_are_matched_by_parameters_and_any_worse_decides(compared):
    def results(means):
        return [
            jmh_result("a.B.run", forks(mean), params={"size": size})
            for size, mean in means.items()
        ]

    found = compared(results({"1": 10, "2": 20, "3": 30}), results({"3": 40, "1": 5, "2": 10}))
    verdicts = [metric(found, "score", f"size={size}")["verdict"] for size in "123"]
    assert verdicts == ["better", "better", "worse"]
    assert found["verdict"] == "worse"


def test_one_benchmark_in_two_modes_is_two_results(compared):
    def results(time):
        return [
            jmh_result("a.B.run", forks(time)),
            jmh_result("a.B.run", forks(1e9 / time), "thrpt", "ops/s"),
        ]

    found = compared(results(100), results(50))
    assert [it["verdict"] for it in found["metrics"]] == ["better", "better"]
    assert len({it["subject"] for it in found["metrics"]}) == 2


def test_a_benchmark_on_one_side_only_is_named(compared):
    found = compared(
        [jmh_result("a.B.kept", forks(10)), jmh_result("a.B.dropped", forks(10))],
        [jmh_result("a.B.kept", forks(8)), jmh_result("a.B.added", forks(10))],
    )
    assert found["verdict"] == "better"
    assert "dropped" in str(found["caveats"])
    assert "added" in str(found["caveats"])


def test_a_secondary_metric_decides_only_when_picked(compared):
    def results(name, allocated):
        secondary = {name: jmh_metric(forks(allocated), "B/op")}
        return [jmh_result("a.B.run", forks(100), secondaryMetrics=secondary)]

    # JMH dropped the dot in 1.37.
    files = results("·gc.alloc.rate.norm", 64), results("gc.alloc.rate.norm", 128)
    found = compared(*files)
    allocation = metric(found, "gc.alloc.rate.norm")
    assert allocation["change"] == pytest.approx(1)
    assert (allocation["verdict"], allocation["primary"]) == ("worse", False)
    assert found["verdict"] == "same"
    assert compared(*files, "--metric", "gc.alloc.rate.norm")["verdict"] == "worse"


def test_sample_histograms(compared):
    def results(slow):
        result = jmh_result("a.B.run", forks(1), "sample", "us/op")
        del result["primaryMetric"]["rawData"]
        iterations = [[[[it, 900], [it * slow, 100]]] * 2 for it in forks(10)]
        result["primaryMetric"]["rawDataHistogram"] = iterations
        return [result]

    found = compared(results(3), results(11))
    assert metric(found, "score")["beforeRuns"] == pytest.approx(forks(12_000))
    assert metric(found, "score")["afterRuns"] == pytest.approx(forks(20_000))
    assert found["verdict"] == "worse"


def test_iterations_are_not_runs(compared):
    def results(mean):
        result = jmh_result("a.B.run", [mean])
        result["primaryMetric"]["rawData"] = [forks(mean) * 20]
        return [result]

    found = compared(results(100), results(50))
    assert (found["verdict"], found["runs"]) == ("inconclusive", {"before": 1, "after": 1})
    assert "few-runs" in caveats(found)


def test_the_forks_of_several_files_add_up(tmp_path):
    before, after = (
        [
            write_jmh(tmp_path / f"{mean}-{it}.json", jmh_result("a.B.run", [it]))[0]
            for it in forks(mean)
        ]
        for mean in (100, 80)
    )
    found = compare(before, after)
    assert (found["verdict"], found["runs"]) == ("better", {"before": 5, "after": 5})
    assert metric(found, "score")["before"] == pytest.approx(fmean(forks(100)), rel=0.001)


def test_a_score_that_is_not_a_number_spoils_no_other(compared):
    def results(mean):
        broken = jmh_result("a.B.broken", forks(1))
        broken["primaryMetric"] |= {"score": "NaN", "rawData": [["NaN"]] * 5}
        return [broken, jmh_result("a.B.sound", forks(mean))]

    assert metric(compared(results(100), results(80)), "score", "sound")["verdict"] == "better"


@pytest.mark.parametrize(
    ("difference", "rule", "verdict"),
    [
        ({"jvmArgs": ["-agentlib:jdwp=transport=dt_socket,server=y"]}, "debugger", "inconclusive"),
        ({"threads": 4}, "load-differs", "inconclusive"),
        ({"warmupIterations": 0}, "warmth-differs", "inconclusive"),
        ({"jvmArgs": ["-XX:+UseZGC", "-Ddb.password=kiwi9heron"]}, "flags-differ", "better"),
        ({"jdkVersion": "25.0.1", "vmVersion": "25.0.1+8"}, "jvm-differs", "better"),
    ],
)
def test_caveats(compared, difference, rule, verdict):
    found = compared(
        [jmh_result("a.B.run", forks(100))], [jmh_result("a.B.run", forks(80), **difference)]
    )
    assert rule in caveats(found)
    assert found["verdict"] == verdict
    assert "kiwi9heron" not in str(found)


def test_results_that_were_joined_are_all_read(tmp_path):
    [run], [walk] = (
        write_jmh(tmp_path / it, jmh_result(f"a.B.{it}", forks(100))) for it in ["run", "walk"]
    )
    (tmp_path / "joined.json").write_text(run.read_text() + walk.read_text())
    after = write_jmh(tmp_path / "after.json", jmh_result("a.B.walk", forks(120)))
    assert compare([tmp_path / "joined.json"], after)["verdict"] == "worse"


def test_bad_input(tmp_path):
    good = write_jmh(tmp_path / "good.json", jmh_result("a.B.run", forks(1)))
    other = write_jmh(tmp_path / "other.json", jmh_result("a.B.walk", forks(1)))
    assert_refused(attempt(*sides(good, other)), "benchmark")

    for content in ["[]", '{"name": "shop"}', good[0].read_text()[:200]]:
        (tmp_path / "bad.json").write_text(content)
        assert_refused(attempt(*sides(good, [tmp_path / "bad.json"])), "bad.json")
