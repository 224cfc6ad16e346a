"""Compressed, cut, damaged and foreign heap dumps."""

import gzip
import json
import random

import pytest
from support.command import attempt, jheft
from support.heaps import MAP, ORDERS, heap, hoard, row_of
from support.live import assert_refused

QUESTIONS = ["", "--histogram", "--tree 4", "--threads", "--loaders", "--waste --values"]
QUESTIONS += ["--instances java.lang.String --values", "--paths java.lang.String"]
HEADER = len(b"JAVA PROFILE 1.0.2\0") + 4 + 8


def written(folder, content, name="heap.hprof"):
    (folder / name).write_bytes(content)
    return folder / name


def heap_start(content):
    """Where the first segment of the heap lies."""
    at = HEADER
    while content[at] not in (0x0C, 0x1C):
        at += 9 + int.from_bytes(content[at + 5 : at + 9], "big")
    return at


def test_gzip_and_standard_input_give_the_same_report(jvms, tmp_path):
    dump = hoard(jvms, "map")
    packed = gzip.compress(dump.read_bytes(), 1)
    assert heap(written(tmp_path, packed, "heap.hprof.gz")) == heap(dump)
    assert json.loads(jheft("heap", "-", "--json", stdin=packed).stdout) == heap(dump)


@pytest.mark.parametrize(
    ("jdk", "flags"), [(17, "-gz=1"), (25, "-gz=1"), (25, "-gz=1 -parallel=2")]
)
def test_the_jvms_own_gzip_blocks(jvms, tmp_path, jdk, flags):
    dump = hoard(jvms, "map", flags, jdk)
    assert heap(dump)["retainers"][0]["retainedBytes"] == MAP
    assert heap(dump) == heap(written(tmp_path, gzip.decompress(dump.read_bytes())))
    assert heap(dump)["notes"] == []


@pytest.mark.parametrize("flags", ["", "-gz=1"])
def test_nothing_is_written_beside_the_dump(jvms, tmp_path, flags):
    content = hoard(jvms, "map", flags).read_bytes()
    dump = written(tmp_path, content)
    changed = tmp_path.stat().st_mtime_ns
    for question in QUESTIONS:
        jheft("heap", dump, *question.split())
    assert (list(tmp_path.iterdir()), tmp_path.stat().st_mtime_ns) == ([dump], changed)
    assert dump.read_bytes() == content


def test_jheft_without_a_command_recognises_a_dump(jvms):
    assert "Hoards$Cache.entries" in jheft(hoard(jvms, "map")).stdout


@pytest.mark.parametrize("flags", [[], ["--histogram"]])
def test_a_cut_dump_gives_what_is_readable_and_says_so(jvms, tmp_path, flags):
    content = hoard(jvms, "map").read_bytes()
    outcome = jheft("heap", written(tmp_path, content[:-3_000_000]), *flags, "--json")
    found = json.loads(outcome.stdout)
    assert 0 < row_of(found["histogram"], "Hoards$Order")["instances"] < ORDERS
    assert "incomplete" in found["notes"][0]
    assert "incomplete" in outcome.stderr


@pytest.mark.parametrize(("flags", "lost"), [("", 9), ("-gz=1", 100)])
def test_a_dump_that_lacks_only_its_end_says_so(jvms, tmp_path, flags, lost):
    found = heap(written(tmp_path, hoard(jvms, "map", flags).read_bytes()[:-lost]))
    assert "incomplete" in found["notes"][0]
    assert row_of(found["histogram"], "Hoards$Order")["instances"] > ORDERS / 2


def test_of_several_dumps_in_a_file_the_last_is_used(jvms, tmp_path):
    dump = hoard(jvms, "map")
    content = dump.read_bytes()
    found = heap(written(tmp_path, content + content[heap_start(content) :]))
    assert found["totals"] == heap(dump)["totals"]
    assert "last" in found["notes"][0]


@pytest.mark.parametrize("seed", range(96))
def test_damage_ends_in_a_report_or_a_refusal(jvms, tmp_path, seed):
    chance, content = random.Random(seed), bytearray(hoard(jvms, "").read_bytes())
    start = heap_start(content)
    # Class records come first in the heap, and everything else depends on them.
    places = chance.choice([(0, len(content)), (start, len(content)), (start, start + 200_000)])
    if chance.random() < 0.25:
        del content[chance.randrange(*places) :]
    else:
        for _ in range(chance.choice([1, 10, 100])):
            content[chance.randrange(*places)] ^= 1 << chance.randrange(8)
    outcome = attempt("heap", written(tmp_path, content), *QUESTIONS[seed % len(QUESTIONS)].split())
    assert outcome.status in (0, 2), outcome.stderr
    assert "panic" not in outcome.stderr


@pytest.mark.parametrize(
    ("content", "word"),
    [
        (b"\x00\x12portable heap dump\x00\x00\x00\x06" + bytes(64), "PHD"),
        (b"FLR\0\0\x02\0\x01" + bytes(64), "JFR"),
        (b"\x7fELF\x02\x01\x01" + bytes(64), "core"),
        (b"plain text\n", "HPROF"),
        (b"", "input"),
        (b"JAVA PROFILE 1.0.2\0\0\0\0\x05" + bytes(64), "4 or 8"),
    ],
    ids=["phd", "jfr", "core", "text", "empty", "id-size"],
)
def test_another_format_is_named_in_the_refusal(tmp_path, content, word):
    assert_refused(attempt("heap", written(tmp_path, content, "input")), word)
