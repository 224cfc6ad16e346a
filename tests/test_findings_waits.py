"""In a program whose threads wait for a lock, a peer or a disk, the first finding says where."""

import pytest
from support.command import jheft
from support.faults import (
    Program,
    assert_first_finding,
    cases,
    finding,
    record_side_by_side,
    report,
)
from support.tools import tool

NO_THREAD_DUMP = {"profile": "A wait that never ends leaves no event, and dumps come every 60 s."}
TOO_SHORT = dict.fromkeys(["default", "profile"], "Each wait is under the threshold.")

SLEEPERS = cases(
    Program("com.harbor.dock.Harbor", "lock-contention", "BerthPlan.berthOf", jdks=(8, 17, 25)),
    Program(
        "BoxOffice", "lock-contention", "BoxOffice$Printer.issue", "ReentrantLock", jdks=(25, 8, 11)
    ),
    Program(
        "telemetry.Probes", "lock-contention", "Bus.transmit", jdks=(8, 17, 21), unseen=TOO_SHORT
    ),
    Program(
        "depot.Forklifts",
        "deadlock",
        "Shelf.moveTo",
        "forklift-up",
        jdks=(11, 21, 8),
        unseen=NO_THREAD_DUMP,
    ),
    Program(
        "org.folio.press.Typesetter",
        "starved-pool",
        "Typesetter.setChapter",
        jdks=(21, 25, 17),
        unseen=NO_THREAD_DUMP,
    ),
    Program("geo.routing.Dispatcher", "slow-socket-io", "Geocoder.locate", jdks=(17, 25, 8)),
    Program("Exchange", "slow-socket-io", "Exchange.quote", jdks=(21, 11, 17)),
    Program("hotel.FrontDesk", "pool-wait", "Database.getConnection", "checkIn", jdks=(8, 17, 25)),
    Program("loom.Weather", "slow-socket-io", "Weather.forecast", "HttpClient", jdks=(21, 25, 25)),
    Program("loom.Kiosk", "pinned-virtual-thread", "Kiosk$Session.renew", jdks=(21, 21, 21)),
)
WRITERS = cases(
    Program("store.wal.Ballots", "slow-file-io", "Journal.append", "force", jdks=(11, 21, 25)),
    Program(
        "Spooler",
        "slow-file-io cpu-hot-spot",
        "Spooler.emit",
        "FileOutputStream",
        jdks=(21, 17, 25),
    ),
)


@pytest.fixture(scope="module")
def recordings(lab):
    return record_side_by_side(lab, SLEEPERS)


@pytest.mark.parametrize("case", SLEEPERS, ids=str)
def test_the_first_finding_names_the_method_that_waits(recordings, case):
    assert_first_finding(case, recordings[str(case)])


@pytest.mark.parametrize("case", WRITERS, ids=str)
def test_the_first_finding_names_the_method_that_writes(lab, case):
    assert_first_finding(case, case.record(lab))


def test_a_thread_that_never_owns_the_lock_is_not_guessed_to_hold_it(lab):
    found = finding(report(lab.record(21, "Turnstile", "profile", seconds=2)), "lock-contention")
    assert found["method"] == "Turnstile.pass"
    assert "blink" not in str(found)


@pytest.mark.parametrize(
    ("program", "rule", "method"),
    [
        ("hotel.FrontDesk", "pool-wait", "hotel.Database.getConnection"),
        ("Exchange", "slow-socket-io", "Exchange.quote"),
    ],
)
def test_wall_clock_samples_show_the_wait(lab, program, rule, method):
    file = lab.new_file("wall.jfr")
    engine = ["--engine", "async", "--event", "wall", "--lib", tool("libasyncProfiler.so")]
    with lab.running(21, program) as jvm:
        jheft("record", jvm.pid, *engine, "--duration", "2s", "-o", file)
    first = report(file)["findings"][0]
    assert (first["rule"], first["method"]) == (rule, method)
