"""Within 2 GiB and 5 s, a damaged file of any kind ends in a result or a clear error.

JHEFT_DAMAGE_SEEDS sets how many damaged copies of each file are tried.
"""

import json
import os
import random
import re

import pytest
from support.caps import capped
from support.command import jheft
from support.comparisons import STEADY, jmh_metric, jmh_result, latencies, write_jmh
from support.dumps import jams
from support.heaps import hoard
from support.tools import SHOP

SEEDS = int(os.environ.get("JHEFT_DAMAGE_SEEDS", "24"))
EXTREMES = ["0", "-1", "1e308", "1e-320", "1e999", "NaN", str(2**63), str(2**64 - 1), "9" * 40, ""]


def cut(data, chance):
    del data[chance.randrange(len(data)) :]


def flip(data, chance):
    for _ in range(chance.choice([1, 10, 200])):
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)


def overwrite(data, chance):
    """With a lost block of the disk, or with the largest of numbers."""
    offset = chance.randrange(len(data))
    filling = chance.choice([bytes(4096), b"\xff" * 4, b"\xff" * 8 + b"\x7f"])
    data[offset : offset + len(filling)] = filling


def splice(data, chance):
    start, offset = chance.randrange(len(data)), chance.randrange(len(data))
    data[offset:offset] = data[start : start + chance.choice([1, 100, 10_000])]


def extreme_numbers(data, chance):
    """Keeps the syntax, so that the damage gets past the parser."""
    share, extreme = chance.choice([0.01, 0.2, 1]), chance.choice(EXTREMES).encode()
    number = rb"(?<![\w.])\d+(\.\d+)?(?!x)"
    data[:] = re.sub(number, lambda it: extreme if chance.random() < share else it[0], bytes(data))


def lose_lines(data, chance):
    share = chance.choice([0.01, 0.2])
    data[:] = b"".join(it for it in data.splitlines(keepends=True) if chance.random() > share)


BINARY_DAMAGE = [cut, flip, overwrite, flip, splice, flip]
TEXT_DAMAGE = [cut, flip, extreme_numbers, splice, extreme_numbers, lose_lines]


def refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")


@pytest.fixture
def survives(tmp_path):
    """Each command gets each damaged copy as BAD, and the whole file as GOOD."""

    def check(good, damages, *commands):
        bad = tmp_path / "damaged"
        results = 0
        for seed in range(SEEDS):
            data = bytearray(good.read_bytes())
            damages[seed % len(damages)](data, random.Random(seed))
            bad.write_bytes(data)
            for command in commands:
                done = capped(command, tmp_path, GOOD=good, BAD=bad)
                case = f"seed {seed}, jheft {command}: {done.stderr.decode()}"
                assert done.returncode in (0, 2), case
                assert b"panicked" not in done.stderr, case
                if done.returncode:
                    assert b"jheft: error: " in done.stderr, case
                    continue
                results += 1
                assert done.stdout or done.stderr, case
                if "--json" in command:
                    json.loads(done.stdout, parse_constant=refuse_constant)
        assert results, "every copy was refused, so only the first checks were tried"

    return check


@pytest.mark.parametrize(
    "command",
    [
        "report BAD --json",
        "report BAD --format html",
        "compare --before GOOD --after BAD --operation shop.Request",
        "compare --before BAD --after GOOD --format html",
        "gc BAD",
        "view all-views BAD",
        "print BAD --json --events Request,JavaMonitorEnter,GC*",
        "export BAD -o tables",
        "scrub BAD -o copy",
    ],
)
def test_a_recording(survives, command):
    survives(SHOP, BINARY_DAMAGE, command)


@pytest.mark.parametrize("command", ["report MANY", "compare --before MANY --after FEW"])
def test_many_small_recordings_fit_within_the_caps(tmp_path, command):
    """Each copy of a chunk in one file is read as another JVM."""
    many, few = tmp_path / "many", tmp_path / "few"
    many.write_bytes(SHOP.read_bytes() * 40)
    few.write_bytes(SHOP.read_bytes() * 5)
    done = capped(f"{command} --format html", tmp_path, MANY=many, FEW=few)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "command",
    [
        "report BAD --format html",
        "flame BAD --format collapsed",
        "compare --before GOOD --after BAD",
        "scrub BAD -o copy",
    ],
)
def test_a_heap_dump(survives, jvms, command):
    survives(hoard(jvms, ""), BINARY_DAMAGE, command)


@pytest.mark.parametrize("dialect", ["jcmd", "json", "plain", "ThreadInfo", "VisualVM", "actuator"])
def test_a_thread_dump(survives, jvms, dialect):
    commands = ["threads BAD GOOD --all", "report GOOD BAD GOOD --json", "flame BAD --format svg"]
    survives(jams(jvms, 25) / dialect, TEXT_DAMAGE, *commands)


COMPARISONS = ["compare --before GOOD --after BAD", "compare --before BAD --after GOOD --json"]


def test_a_jmh_result(survives, tmp_path):
    histograms = [[[[value, 3] for value in latencies(it, count=5)]] for it in STEADY]
    sampled = {"score": 10.0, "scoreUnit": "us/op", "rawDataHistogram": histograms}
    [file] = write_jmh(
        tmp_path / "result.json",
        jmh_result("a.B.time", STEADY, secondaryMetrics={"gc": jmh_metric(STEADY, "B/op")}),
        jmh_result("a.B.rate", STEADY, "thrpt", "ops/s", params={"size": "10"}),
        jmh_result("a.B.tail", STEADY, "sample", primaryMetric=sampled),
    )
    survives(file, TEXT_DAMAGE, *COMPARISONS)


@pytest.mark.parametrize(("heading", "row"), [("", "{}\n"), ("label,elapsed\n", '"a,b",{}\n')])
def test_a_list_of_latencies(survives, tmp_path, heading, row):
    file = tmp_path / "latencies.csv"
    file.write_text(heading + "".join(map(row.format, latencies(1, count=200))))
    survives(file, TEXT_DAMAGE, *COMPARISONS)


@pytest.mark.parametrize("form", ["html", "svg", "collapsed", "speedscope", "firefox", "pprof"])
def test_collapsed_stacks(survives, tmp_path, form):
    file = tmp_path / "stacks.txt"
    jheft("flame", SHOP, "-o", file)
    survives(file, TEXT_DAMAGE, f"flame BAD --format {form}")
