"""Every file in JHEFT_CORPUS, in every command that applies to it."""

import gzip
import os
import re

import pytest
from support.command import attempt, data, event_counts, flame, jheft, top
from support.corpus import CORPUS, RECORDINGS, references

# test_threads_corpus.py has what is said of these.
OTHER_DIALECTS = r"BEAstacked|sentry-java|utf16"
FLAME_FORMATS = ["html", "svg", "speedscope", "firefox", "pprof"]


def each(pattern, but="^$"):
    files = [name for name in references(pattern) if not re.search(but, name)]
    return pytest.mark.parametrize("file", [CORPUS / name for name in files], ids=files)


recordings = each(RECORDINGS)


def works(*arguments):
    """The output is dropped, since some is long and some is not text."""
    return jheft(*arguments, "-o", os.devnull)


def draws(file, *flags):
    for form in FLAME_FORMATS:
        works("flame", file, *flags, "--format", form)


def reports(file):
    for form in ["text", "markdown", "html"]:
        works("report", file, "--format", form)


@recordings
def test_a_recordings_reports_and_tables(file):
    reports(file)
    works("metadata", file)
    works("view", "all-views", file)
    for form in ["text", "jsonl", "xml", "csv"]:
        works("print", file, "--format", form, "--stack-depth", "1")
    counts = event_counts(file)
    for command, event in [("gc", "GarbageCollection"), ("threads", "ThreadDump")]:
        outcome = attempt(command, file)
        has_events = any(name.endswith(f".{event}") for name in counts)
        assert outcome.status in ([0] if has_events else [0, 2]), outcome.stderr


@recordings
def test_a_recordings_profiles_agree(file):
    profiles = data("report", file)["profiles"]
    for it in profiles:
        kind = (file, "-p", it["profile"])
        total = flame(*kind).total
        assert top(*kind, "--tree")["total"] == total
        # Scaled weights are rounded for each group, and the report groups otherwise.
        assert it["total"] == pytest.approx(total, rel=1e-5)
    if profiles:
        draws(file)


@recordings
def test_a_recordings_copies(file, tmp_path):
    jheft("export", file, "-o", tmp_path / "tables")
    assert (tmp_path / "tables/sources.parquet").exists()
    jheft("disassemble", file, "-o", tmp_path / "parts")
    jheft("assemble", tmp_path / "parts", tmp_path / "joined.jfr")
    assert event_counts(tmp_path / "joined.jfr") == event_counts(file)
    jheft("scrub", file, "-o", tmp_path / "scrubbed.jfr")
    found = data("compare", "--before", file, "--after", tmp_path / "scrubbed.jfr")
    assert [it["name"] for it in found["metrics"] if it["change"]] == []


@each("^threads/", but=OTHER_DIALECTS)
def test_a_thread_dump(file):
    reports(file)
    works("threads", file, "--all")
    draws(file)


@each(r"^heap/.*\.(hprof|hprof\.gz|bin)$")
def test_a_heap_dump(file, tmp_path):
    reports(file)
    for flags in ["--tree", "--threads", "--loaders", "--waste", "--paths=java.lang.String"]:
        works("heap", file, flags)
    works("heap", file, "--instances", "java.lang.String", "--values")
    works("flame", file, "--format", "html")
    copy = tmp_path / "scrubbed.hprof"
    jheft("scrub", file, "-o", copy)
    assert flame(copy) == flame(file)
    works("heap", copy, "--diff", file)
    works("compare", "--before", file, "--after", copy)


@each(r"^jmh/.*\.json$")
def test_a_jmh_result(file, tmp_path):
    copy = tmp_path / "copy.json.gz"
    copy.write_bytes(gzip.compress(file.read_bytes()))
    for form in ["text", "markdown"]:
        works("compare", "--before", file, "--after", copy, "--format", form)
    found = data("compare", "--before", file, "--after", copy)
    assert {it["change"] for it in found["metrics"] if it["name"] == "score"} == {0}
