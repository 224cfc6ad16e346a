"""In a program that leaks or burdens the JVM, the first finding names the method behind it."""

import pytest
from support.faults import (
    SMALL_YOUNG,
    Program,
    assert_first_finding,
    cases,
    finding,
    record_side_by_side,
    report,
)
from support.lab import SETTINGS

CASES = cases(
    Program(
        "Newsletter", "thread-growth", "Newsletter$Courier.dispatch", jdks=(17, 25, 11), seconds=5
    ),
    Program(
        "feeds.market.Ticker",
        "exception-storm",
        "Quotes.priceOrZero",
        "NumberFormatException",
        jdks=(25, 11, 25),
        unnamed={"profile": "Before JDK 25, exceptions are only counted."},
    ),
    Program(
        "Slideshow",
        "explicit-gc",
        "Slideshow.releaseSlide",
        jdks=(17, 8, 21),
        unnamed={"profile": "Before JDK 17, no event has the stack of System.gc()."},
    ),
    Program("radiology.Ward", "humongous-allocation", "Detector.expose", jdks=(21, 11, 25)),
    Program(
        "chat.presence.Lobby",
        "heap-leak",
        "Roster.subscribe",
        options=SMALL_YOUNG,
        jdks=(8, 21, 17),
        seconds=6,
        unnamed={"default": "Surviving objects are sampled without their stacks."},
    ),
    Program(
        "Workbench",
        "metaspace-leak",
        "Workbench.reload",
        options=SMALL_YOUNG,
        jdks=(17, 25, 21),
        seconds=6,
    ),
    Program(
        "wire.Relay",
        "native-leak",
        "Frames.borrow",
        options="-XX:MaxDirectMemorySize=2g",
        jdks=(25, 21, 25),
        seconds=6,
        unnamed=dict.fromkeys(
            SETTINGS, "No event of the JDK's has the stack of a native allocation."
        ),
    ),
)


@pytest.fixture(scope="module")
def recordings(lab):
    return record_side_by_side(lab, CASES)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_the_first_finding_names_the_planted_method(recordings, case):
    assert_first_finding(case, recordings[str(case)])


def test_a_leak_that_has_filled_the_heap_is_still_one(lab):
    options = ["-Xms64m", "-Xmx64m", "-XX:-UseG1GC", "-XX:+UseSerialGC"]
    found = report(lab.record(17, "Attic", "profile", *options, seconds=7, warm_up=0))
    assert finding(found, "heap-leak") == found["findings"][0]
    assert found["findings"][0]["method"] == "Attic.store"


def test_collections_for_direct_buffers_must_not_be_switched_off(lab):
    found = report(lab.record(21, "Camera", "profile", "-XX:MaxDirectMemorySize=32m", seconds=2))
    assert "Reuse the buffers" in finding(found, "explicit-gc")["hypothesis"]
