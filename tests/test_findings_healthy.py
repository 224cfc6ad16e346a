"""A healthy program gets no warning."""

import pytest
from support.command import attempt
from support.faults import SMALL_YOUNG, Program, assert_healthy, cases, record_side_by_side

QUIET = cases(
    Program("healthy.Dormant", jdks=(8, 17, 25)),
    Program("healthy.NightDesk", jdks=(25, 8, 21)),
    Program("healthy.Conveyor", jdks=(11, 21, 17)),
    Program("healthy.Rota", jdks=(17, 8, 25)),
    Program("healthy.Library", options=SMALL_YOUNG, jdks=(17, 25, 11)),
)
BUSY = cases(Program("healthy.Decathlon", jdks=(21, 11, 25)))
STARTING = cases(Program("healthy.Sunrise", jdks=(25, 11, 21)))


@pytest.fixture(scope="module")
def recordings(lab):
    return record_side_by_side(lab, QUIET)


@pytest.mark.parametrize("case", QUIET, ids=str)
def test_with_little_to_do(recordings, case):
    assert_healthy(recordings[str(case)])
    assert attempt("report", recordings[str(case)], "--fail-on", "warning").status == 0


@pytest.mark.parametrize("case", BUSY, ids=str)
def test_busy_with_work_that_is_spread_out(lab, case):
    assert_healthy(case.record(lab))


@pytest.mark.parametrize("case", STARTING, ids=str)
def test_just_started(lab, case):
    assert_healthy(lab.record(case.jdk, case.program.main, case.settings, seconds=1, warm_up=0))


@pytest.mark.parametrize("program", ["healthy.NightDesk", "healthy.Conveyor", "healthy.Library"])
def test_in_dumps(lab, program):
    with lab.running(21, program) as jvm:
        threads = lab.dump("threads", jvm, "--interval", "200ms")
        heap = lab.dump("heap", jvm)
    assert_healthy(threads, heap)
