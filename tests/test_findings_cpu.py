"""In a program that burns CPU in one method, the first finding names that method."""

import pytest
from support.faults import CPU_OR_ALLOCATION, Program, assert_first_finding, cases, finding, report

# Without this, the JVM charges a loop that it has inlined to the method around it.
EXACT_FRAMES = "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints"

CASES = cases(
    Program(
        "com.acme.billing.InvoiceRun",
        CPU_OR_ALLOCATION,
        "TaxIds.isWellFormed",
        reason="Pattern",
        jdks=(8, 17, 25),
    ),
    Program(
        "Timetable",
        CPU_OR_ALLOCATION,
        "Timetable$Board.clockFace",
        reason="SimpleDateFormat",
        jdks=(11, 21, 8),
    ),
    Program(
        "io.ferry.mapper.Importer",
        CPU_OR_ALLOCATION,
        "RowBinder.assign",
        reason="eflect",
        jdks=(17, 25, 11),
    ),
    Program(
        "net.tollgate.Plaza",
        CPU_OR_ALLOCATION,
        "Plaza$Lane.admit",
        reason="Logger",
        jdks=(21, 11, 17),
    ),
    Program(
        "Gala",
        "cpu-hot-spot",
        "Gala$Usher.isInvited",
        reason="ArrayList",
        options=EXACT_FRAMES,
        jdks=(25, 8, 21),
    ),
    Program(
        "sim.Orbit",
        "cpu-hot-spot",
        "Gravity.pull",
        reason="Orbit.frame",
        options=EXACT_FRAMES,
        jdks=(8, 17, 25),
    ),
)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_the_first_finding_names_the_planted_method(lab, case):
    assert_first_finding(case, case.record(lab))


def test_a_hot_method_in_a_jvm_with_little_to_do_is_only_information(lab):
    options = [*EXACT_FRAMES.split(), "-Drest=60"]
    hot = finding(
        report(lab.record(17, "sim.Orbit", "profile", *options, seconds=4)), "cpu-hot-spot"
    )
    assert (hot["method"], hot["severity"]) == ("sim.Gravity.pull", "info")
