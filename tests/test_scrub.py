"""A scrubbed copy holds no secret, and is otherwise the same recording to every reader."""

import gzip
import shutil
from collections import Counter

import pytest
from support.chunks import split_into_chunks
from support.command import attempt, data, event_counts, flame, jheft, printed
from support.jfr import assert_same_items, epoch_nanos, jfr, jfr_events, values_of
from support.jvms import JDKS
from support.leaks import MARK, leaky, mission_control_counts
from support.tools import SHOP, jdk_output, tool

PRIVATE = ("jdk.InitialEnvironmentVariable", "jdk.SystemProcess")


def scrub(source, folder, *options, name="copy.jfr"):
    jheft("scrub", *options, source, folder / name)
    return folder / name


def events_in(path):
    counts = event_counts(path).items()
    return {name: count for name, count in counts if name not in ("jdk.Checkpoint", "jdk.Metadata")}


def without_private(counts):
    return {name: count for name, count in counts.items() if name not in PRIVATE}


@pytest.mark.parametrize("jdk", JDKS)
def test_no_byte_of_a_secret_remains_and_the_rest_does(jvms, tmp_path, jdk):
    original = leaky(jvms, jdk)
    before = original.read_bytes()
    for secret in (
        b"property",
        b"after-a-blank",
        b"query",
        b"argument",
        b"variable",
        b"in-a-field",
    ):
        assert MARK + secret in before
    copy = scrub(original, tmp_path)
    assert MARK not in copy.read_bytes()
    assert original.read_bytes() == before
    assert events_in(copy) == without_private(events_in(original))
    for profile in ("alloc", "exceptions"):
        assert flame(copy, "-p", profile, "--lines") == flame(original, "-p", profile, "--lines")

    types = "JVMInformation,InitialSystemProperty,JavaErrorThrow,ThreadDump,test.Login"
    events = jfr_events(copy, "--events", types, "--stack-depth", "1")
    information = values_of(events, "jdk.JVMInformation")[0]
    assert information["javaArguments"] == "Leaks --api-key *** --port 8080"
    assert (
        "-Ddb.password=*** -Ddb.url=jdbc:postgresql://db/shop?user=ada&password=***&ssl=true "
        "-Dregion=north" in information["jvmArguments"]
    )
    properties = {it["key"]: it["value"] for it in values_of(events, "jdk.InitialSystemProperty")}
    assert (properties["db.password"], properties["region"]) == ("***", "north")
    messages = {it["message"] for it in values_of(events, "jdk.JavaErrorThrow")}
    assert {"refused ***", "no route to https://me:***@example.org/"} <= messages
    assert any('"db ***"' in it["result"] for it in values_of(events, "jdk.ThreadDump"))
    logins = values_of(events, "test.Login")
    assert Counter(
        (it["eventThread"]["javaName"], it["user"], it["password"], it["note"]) for it in logins
    ) == {
        ("db ***", "ada", "***", "first"): 1,
        ("main", "ada", "***", "café 世界 ***"): 6,
    }


def test_async_profilers_recording_stays_readable_to_its_converter(jvms, tmp_path):
    agent = f"-agentpath:{tool('libasyncProfiler.so')}=start,alloc=128k,file=recording.jfr"
    original = leaky(jvms, 21, agent)
    copy = scrub(original, tmp_path)
    assert MARK in original.read_bytes()
    assert MARK not in copy.read_bytes()
    converter = ("-jar", tool("jars/jfr-converter.jar"), "--alloc", "--total")
    profiles = []
    for path in (original, copy):
        jdk_output(25, "java", *converter, "-o", "collapsed", path, tmp_path / "out.txt")
        profiles.append(sorted((tmp_path / "out.txt").read_text().splitlines()))
    assert profiles[0] == profiles[1] != []


def test_mission_control_finds_the_same_events(jvms, tmp_path):
    originals = [leaky(jvms, jdk) for jdk in JDKS]
    copies = [scrub(path, tmp_path, name=f"{at}.jfr") for at, path in enumerate(originals)]
    counts = mission_control_counts(*originals, *copies)
    assert counts[0]["test.Login"] == 7
    assert counts[len(JDKS) :] == [without_private(it) for it in counts[: len(JDKS)]]


def test_the_jdk_prints_the_copy_as_it_prints_the_original(jvms, tmp_path):
    original = jvms.record(25, "FieldTypes", "profile").path
    copy = scrub(original, tmp_path, "--keep-secrets")
    assert_same_items(jfr_events(copy), jfr_events(original))


@pytest.mark.parametrize(
    "options",
    [
        ("--include-events", "jdk.GC*,Login"),
        ("--exclude-events", "*Flag", "--exclude-events", "test.Diary"),
        ("--include-categories", "SF,Runtime", "--exclude-categories", "Modules"),
        ("--include-threads", "db*", "--exclude-events", "*Sample"),
        ("--exclude-threads", "main,JFR*", "--exclude-events", "*Sample"),
    ],
)
def test_the_jdks_flags_keep_what_they_keep_there(jvms, tmp_path, options):
    original = leaky(jvms, 25)
    jfr("scrub", *options, original, tmp_path / "theirs.jfr")
    expected = events_in(tmp_path / "theirs.jfr")
    assert 0 < len(expected) < len(events_in(original))
    assert events_in(scrub(original, tmp_path, "--keep-secrets", *options)) == expected
    assert events_in(scrub(original, tmp_path, *options, name="safe.jfr")) == without_private(
        expected
    )


def test_a_dropped_events_constants_go_with_it(jvms, tmp_path):
    original = leaky(jvms, 25)
    assert b"a diary entry" in scrub(original, tmp_path, name="all.jfr").read_bytes()
    assert (
        b"a diary entry" not in scrub(original, tmp_path, "--exclude-events", "Diary").read_bytes()
    )
    only_gc = scrub(original, tmp_path, "--include-events", "GarbageCollection", name="gc.jfr")
    assert b"rotateChunks" in original.read_bytes()
    assert b"rotateChunks" not in only_gc.read_bytes()


def test_a_threads_samples_are_its_events(tmp_path):
    busiest, weight = flame(SHOP, "--threads", "--weight", "samples").roots().most_common(1)[0]
    copy = scrub(SHOP, tmp_path, "--include-threads", busiest.strip("[]"))
    assert flame(copy, "--threads", "--weight", "samples").roots() == {busiest: weight}


def test_a_time_range_keeps_its_events_and_their_weights(tmp_path):
    window = ("--from", "2s", "--to", "4s")
    copy = scrub(SHOP, tmp_path, *window)
    assert flame(copy, "-p", "cpu") == flame(SHOP, "-p", "cpu", *window)
    (run,), (whole,) = (data(path)["runs"] for path in (copy, SHOP))
    assert [run["startNanos"], run["endNanos"]] == [
        whole["startNanos"] + at * 10**9 for at in (2, 4)
    ]
    assert run["pid"] == whole["pid"]
    found = values_of(jfr_events(copy, "--events", "GarbageCollection"), "jdk.GarbageCollection")
    expected = values_of(
        printed(SHOP, "--events", "GarbageCollection", *window), "jdk.GarbageCollection"
    )
    assert [it["gcId"] for it in found] == [it["gcId"] for it in expected] != []
    assert abs(epoch_nanos(found[0]["startTime"]) - epoch_nanos(expected[0]["startTime"])) < 10


def test_a_cut_file_becomes_one_that_the_jdk_opens(jvms, tmp_path):
    cut = tmp_path / "cut.jfr"
    cut.write_bytes(leaky(jvms, 25).read_bytes()[:-3000])
    copy = scrub(cut, tmp_path)
    assert MARK not in copy.read_bytes()
    assert len(jfr_events(copy, "--events", "test.Login")) == event_counts(cut)["test.Login"]


def test_the_copy_is_named_after_the_input_and_replaces_nothing(tmp_path):
    packed, copy = tmp_path / "shop.jfr.gz", tmp_path / "shop-scrubbed.jfr"
    packed.write_bytes(gzip.compress(SHOP.read_bytes(), 1))
    jheft("scrub", packed)
    assert events_in(copy) == without_private(events_in(SHOP))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for arguments, reason in [
        ((packed,), "exists"),
        ((copy, copy), "exists"),
        ((copy, "--exclude-events", "Nothing"), "no event type"),
        ((copy, "--from", "1h"), "nothing was recorded"),
    ]:
        outcome = attempt("scrub", *arguments)
        assert (outcome.status, reason in outcome.stderr) == (2, True), outcome.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("jdk", [8, 25])
def test_a_heap_dump_loses_its_text_and_keeps_its_sizes(jvms, tmp_path, jdk):
    original = leaky(jvms, jdk, "-Ddump=heap.hprof").with_name("heap.hprof")
    before = original.read_bytes()
    copy = scrub(original, tmp_path, name="copy.hprof")
    after = copy.read_bytes()
    assert MARK + b"literal" in before
    assert MARK not in after
    assert MARK.decode().encode("utf-16-be") not in after
    assert len(after) == len(before)
    ours, theirs = (data("heap", path) for path in (copy, original))
    assert (ours["totals"], ours["histogram"]) == (theirs["totals"], theirs["histogram"])
    assert [it["retainedBytes"] for it in ours["retainers"]] == [
        it["retainedBytes"] for it in theirs["retainers"]
    ]

    cut = tmp_path / "cut.hprof"
    spelled = MARK.decode().encode("utf-16-be") if jdk == 8 else MARK
    cut.write_bytes(before[: before.rindex(spelled) + len(spelled)])
    assert spelled not in scrub(cut, tmp_path, name="cut-copy.hprof").read_bytes()


@pytest.mark.parametrize("limit", ["chunks", "size"])
def test_disassemble_writes_the_jdks_parts_and_assemble_joins_them(jvms, tmp_path, limit):
    original, ours, theirs = leaky(jvms, 25), tmp_path / "ours", tmp_path / "theirs"
    theirs.mkdir()
    options = (f"--max-{limit}", "2" if limit == "chunks" else str(original.stat().st_size // 2))
    jfr("disassemble", "--output", theirs, *options, original)
    jheft("disassemble", "--output", ours, *options, original)
    parts = {path.name: path.read_bytes() for path in ours.iterdir()}
    assert len(parts) > 1
    assert parts == {path.name: path.read_bytes() for path in theirs.iterdir()}
    jheft("assemble", ours, tmp_path / "joined.jfr")
    assert (tmp_path / "joined.jfr").read_bytes() == original.read_bytes()
    assert attempt("disassemble", "--output", ours, *options, original).status == 2
    assert attempt("assemble", ours, tmp_path / "joined.jfr").status == 2


def test_assemble_counts_a_copied_chunk_once(jvms, tmp_path):
    original, repository = leaky(jvms, 25), tmp_path / "repository"
    repository.mkdir()
    shutil.copy(split_into_chunks(original.read_bytes(), repository)[0], repository / "again.jfr")
    jheft("assemble", repository, tmp_path / "joined.jfr")
    assert (tmp_path / "joined.jfr").read_bytes() == original.read_bytes()
