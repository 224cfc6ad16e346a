"""Recordings come from dying JVMs and full disks."""

import gzip
import json
import random
import struct
import subprocess
import time

import pytest
from support import made_up, old_format
from support.caps import capped
from support.command import BINARY, attempt, event_counts, flame, jheft
from support.jfr import jfr_events
from support.payments import AMOUNTS
from support.small_heap import small_heap
from support.tools import tool

HEADER_BYTES = 68
STATE_OFFSET = 64
BEING_UPDATED = 255


def chunk_size(data):
    return int.from_bytes(data[8:16], "big")


def has_flushed(chunk, text):
    data = chunk.read_bytes()
    return text in data[: chunk_size(data)] and data[STATE_OFFSET] != BEING_UPDATED


@pytest.fixture(scope="module", params=[21, 25])
def abandoned_repository(jvms, tmp_path_factory, request):
    """The repository of a JVM killed after flushing 10 refunds, 1,000 purchases and one more."""
    folder = tmp_path_factory.mktemp("killed")
    options = ("-Dsettings=profile", "-XX:FlightRecorderOptions=repository=repository")
    with subprocess.Popen(
        jvms.command(request.param, "Payments linger", *options), cwd=folder, env={}
    ) as jvm:
        try:
            while not any(
                has_flushed(chunk, b"last payment") for chunk in folder.glob("repository/*/*.jfr")
            ):
                assert jvm.poll() is None, "the JVM ended before it flushed its last event"
                time.sleep(0.1)
        finally:
            jvm.kill()
    (repository,) = folder.glob("repository/*")
    return repository


def test_a_killed_jvms_repository_gives_all_that_was_flushed(abandoned_repository):
    assert event_counts(abandoned_repository)["test.Payment"] == 1011
    profile = flame(abandoned_repository, *AMOUNTS)
    assert profile.under("Payments.refund") == 10 * 700
    assert profile.under("Payments.purchase") == 1000 * 3


def test_assemble_makes_it_a_recording_that_the_jdk_opens(abandoned_repository, tmp_path):
    jheft("assemble", abandoned_repository, tmp_path / "whole.jfr")
    assert len(jfr_events(tmp_path / "whole.jfr", "--events", "test.Payment")) == 1011
    assert flame(tmp_path / "whole.jfr", *AMOUNTS) == flame(abandoned_repository, *AMOUNTS)


def test_an_unfinished_chunk_is_read_with_one_warning(abandoned_repository):
    (chunk,) = (path for path in abandoned_repository.iterdir() if path.read_bytes()[STATE_OFFSET])
    assert event_counts(chunk)["test.Payment"] == 1001
    assert len(attempt("summary", chunk).stderr.splitlines()) == 1


def test_a_whole_file_gets_no_warning(payments):
    outcome = attempt("summary", payments.path)
    assert (outcome.status, outcome.stderr) == (0, "")
    assert "test.Payment" in outcome.stdout


@pytest.mark.parametrize("beyond_first_chunk", [3, HEADER_BYTES, 5000])
def test_a_cut_file_gives_what_is_readable_with_one_warning(payments, tmp_path, beyond_first_chunk):
    data = payments.path.read_bytes()
    cut = tmp_path / "cut.jfr"
    cut.write_bytes(data[: chunk_size(data) + beyond_first_chunk])
    outcome = attempt("summary", cut)
    assert outcome.status == 0
    assert len(outcome.stderr.splitlines()) == 1
    assert (
        flame(cut, *AMOUNTS).under("Payments.refund") == payments.truth["amount"]["Payments.refund"]
    )


@pytest.mark.parametrize("length", [0, 3, 40, HEADER_BYTES, 100])
def test_a_file_cut_before_anything_readable_is_an_error(payments, tmp_path, length):
    cut = tmp_path / "cut.jfr"
    cut.write_bytes(payments.path.read_bytes()[:length])
    outcome = attempt("summary", cut)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert "cut.jfr" in outcome.stderr


def cut_anywhere(data, chance):
    del data[chance.randrange(len(data)) :]


def flip_anywhere(data, chance):
    for _ in range(chance.choice([1, 10, 200])):
        data[chance.randrange(len(data))] ^= chance.randrange(1, 256)


def flip_in_header(data, chance):
    data[chance.randrange(HEADER_BYTES)] ^= chance.randrange(1, 256)


def plant_huge_number(data, chance):
    offset = chance.randrange(len(data))
    data[offset : offset + 9] = b"\xff" * 8 + b"\x7f"


@pytest.mark.parametrize("damage", [cut_anywhere, flip_anywhere, flip_in_header, plant_huge_number])
@pytest.mark.parametrize("writer", ["jdk", "async-profiler"])
def test_damage_never_causes_a_panic_or_a_hang(jvms, payments, tmp_path, writer, damage):
    recording = payments if writer == "jdk" else jvms.profile("Allocations", "alloc=128k")
    weight = AMOUNTS if writer == "jdk" else ("-p", "alloc")
    damaged = tmp_path / "damaged.jfr"
    for seed in range(30):
        data = bytearray(recording.path.read_bytes())
        damage(data, random.Random(seed))
        damaged.write_bytes(data)
        for command in [
            (damaged,),
            ("summary", damaged),
            ("flame", damaged, *weight, "--format", "collapsed"),
        ]:
            outcome = attempt(*command)
            assert outcome.status in (0, 2), f"seed {seed}: {outcome.stderr}"
            assert outcome.stdout or outcome.stderr, f"seed {seed}: neither a result nor a reason"
            assert "panicked" not in outcome.stderr, f"seed {seed}"


def survived(tmp_path, content, command):
    path = tmp_path / "input"
    path.write_bytes(content)
    done = capped(command, tmp_path, IN=path)
    assert done.returncode in (0, 2), (command, done.stderr)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


COMMANDS = ["IN", "print IN", "print IN --json", "scrub IN copy", "export IN -o tables"]


@pytest.mark.parametrize("name", made_up.READABLE)
def test_a_twisted_recording_gives_its_sound_event(tmp_path, name):
    for command in COMMANDS:
        status, output, errors = survived(tmp_path, made_up.READABLE[name](), command)
        assert status == 0, errors
        if "--json" in command:
            assert json.loads(output)["recording"]["events"][0]["values"]["text"] == "sound"


def test_an_event_counts_once_though_two_types_have_its_id(tmp_path):
    twin = made_up.declare("test.Twin", made_up.EVENT, superType="jdk.jfr.Event")
    content = made_up.chunk(types=[made_up.declare("test.Node", made_up.NODE), twin])
    _, output, _ = survived(tmp_path, content, "print IN --json")
    assert [it["type"] for it in json.loads(output)["recording"]["events"]] == ["test.Twin"]
    assert sum(it for name, it in event_counts(tmp_path / "input").items() if "test." in name) == 1


@pytest.mark.parametrize("name", made_up.REFUSED)
def test_absurd_metadata_is_refused_with_its_reason(tmp_path, name):
    status, _, errors = survived(tmp_path, made_up.REFUSED[name](), "summary IN")
    assert (status, name in errors) == (2, True), errors


MEBIBYTE = 1 << 20
# What a file begins with, what is repeated, and to how many MiB it unpacks.
BOMBS = {
    "zeros": (b"", b"\0", 63),
    "newlines": (b"", b"\n", 63),
    "a gigabyte of zeros": (b"", b"\0", 1000),
    "a heap of zeros": (b"JAVA PROFILE 1.0.2\0\0\0\0\x08", b"\0", 250),
    "headers": (b"", made_up.header(69) + b"\0", 31),
    "old headers": (b"", old_format.shop()[:8], 31),
    "checkpoints": (made_up.header(2**40), b"\x02\x01", 31),
    "too many events": (made_up.header(2**40), b"\x02\x20", 250),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_compression_bomb_is_an_error(tmp_path, name):
    opening, piece, mebibytes = BOMBS[name]
    member = gzip.compress(piece * (MEBIBYTE // len(piece)))
    status, _, errors = survived(tmp_path, gzip.compress(opening) + member * mebibytes, "IN")
    assert (status, "input" in errors) == (2, True), errors


def test_damage_to_format_0_9_never_causes_a_panic_or_a_hang(tmp_path):
    for seed in range(60):
        data = bytearray(old_format.shop())
        flip_anywhere(data, random.Random(seed))
        survived(tmp_path, data, COMMANDS[seed % len(COMMANDS)])


def test_a_thousand_files_share_their_metadata(payments, tmp_path):
    """A copy for each would take a gigabyte."""
    jheft("scrub", payments.path, tmp_path / "small", "--include-events", "test.Payment")
    data = (tmp_path / "small").read_bytes()
    chunk = bytearray(data[: chunk_size(data)])
    fleet = tmp_path / "fleet"
    fleet.mkdir()
    for number in range(1100):
        chunk[32:40] = (number * 10**12).to_bytes(8, "big")
        (fleet / f"{number}.jfr").write_bytes(chunk)
    command = [
        "prlimit",
        "--nofile=1024",
        tool("bin/time"),
        "--format=%M",
        BINARY,
        "summary",
        fleet,
        "--json",
    ]
    done = subprocess.run(command, capture_output=True, timeout=60, check=True)
    counts = {it["type"]: it["count"] for it in json.loads(done.stdout)["events"]}
    assert counts["test.Payment"] == 11_000
    assert int(done.stderr.splitlines()[-1]) < 300 * 1024


def test_a_class_at_address_zero_may_name_a_loader(tmp_path):
    nowhere = struct.pack(">BQIQQ42x", 0x20, 0, 1, 0, 0x2F00)
    status, output, _ = survived(tmp_path, small_heap(nowhere), "heap IN --loaders")
    assert (status, "bootstrap" in output) == (0, True)
