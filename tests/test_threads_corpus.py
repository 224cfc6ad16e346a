"""Thread dumps from many writers, in JHEFT_CORPUS, against the counts in its manifest."""

import re

import pytest
from support.command import attempt
from support.corpus import CORPUS, references
from support.dumps import report
from support.live import assert_refused

REFERENCES = references("^threads/")
REFUSED = {
    "threads/samurai/1.5.0_03BEAstacked.dmp": "JRockit",
    "threads/sentry-java/thread_dump.txt": "Android",
    "threads/tda/java21dump_utf16.log": "UTF-16",
}


def per_dump(name, key):
    return [int(count) for count in re.search(rf"{key}=([\d,]+)", REFERENCES[name])[1].split(",")]


@pytest.mark.parametrize("name", [name for name in REFERENCES if name not in REFUSED])
def test_counts_equal_the_manifests(name):
    found = report(CORPUS / name)
    assert [len(dump["threads"]) for dump in found["dumps"]] == per_dump(name, "threads")
    assert len(found["deadlocks"]) == max(per_dump(name, "deadlocks"))


@pytest.mark.parametrize(("name", "dialect"), REFUSED.items())
def test_other_dialects_are_refused_by_name(name, dialect):
    assert_refused(attempt("threads", CORPUS / name), dialect)


@pytest.mark.parametrize("name", ["dumpling/oraclejdk-1.7.0_51.log", "tda/test.log"])
def test_housekeeping_threads_that_wait_for_their_turn_are_not_starved(name):
    found = report(CORPUS / "threads" / name)
    assert [pool["name"] for pool in found["starvedPools"]] == []
    assert [lock["class"] for lock in found["contendedLocks"]] == []


def test_the_thread_that_writes_the_dump_is_not_contending():
    """Java 5 says "waiting to lock" of a synchronized native method that is running."""
    found = report(CORPUS / "threads/samurai/weblogic.admin910Sun.dmp")
    assert {lock["class"] for lock in found["contendedLocks"]} == {"java.lang.Object"}
