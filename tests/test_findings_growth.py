"""In a program that leaks or burdens the JVM, the first finding names the method behind it."""

import pytest
from support.faults import SMALL_YOUNG, Program, assert_first_finding, cases, record_side_by_side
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
