"""`flame` on collapsed stacks: its own, and those of other tools."""

import gzip
import textwrap

import pytest
from support.collapsed import Profile
from support.command import attempt, flame, jheft
from support.live import assert_refused
from support.tools import SHOP, jdk_output, tool

STACKS = """\
shop.Shop.main;shop.Cart.add;java.util.HashMap.put 30
shop.Shop.main;shop.Cart.add 5
shop.Shop.main;shop.Zoë.total(int, Item) 7
[GC Thread#0 tid=12];G1ParTask::work(unsigned int);libc.so.6 2
"""


@pytest.fixture
def saved(tmp_path):
    def save(content=STACKS, name="stacks.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "flags", ["", "-p alloc --targets", "-p lock --threads", "--lines", "--kinds", "--signatures"]
)
def test_a_round_trip_changes_nothing(saved, flags):
    original = jheft("flame", SHOP, *flags.split(), "--format", "collapsed").stdout
    again = jheft("flame", saved(original), "--format", "collapsed").stdout
    assert sorted(again.splitlines()) == sorted(original.splitlines())


def test_the_stacks_of_async_profilers_converter(tmp_path):
    file = tmp_path / "theirs.collapsed"
    jdk_output(25, "java", "-jar", tool("jars/jfr-converter.jar"), "--threads", SHOP, file)
    assert flame(file) == Profile.parse(file.read_text())


WAYS = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "indented": lambda text: textwrap.indent(text, "    ").encode(),
    "kubectl --prefix": lambda text: textwrap.indent(text, "[pod/shop-7d9/app] ").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "messages first": lambda text: f"Profiling for 30 seconds\nDone\n# run 2\n{text}".encode(),
    "weights as 30.0": lambda text: text.replace("\n", ".0\n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "blank lines and trailing spaces": lambda text: text.replace("\n", " \n\n").encode(),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_way_of_saving_changes_nothing(saved, way):
    content = WAYS[way](STACKS)
    assert flame(saved(content)) == Profile.parse(STACKS)
    assert flame("-", stdin=content) == Profile.parse(STACKS)


@pytest.mark.parametrize(
    "prefix",
    ["2026-03-01T12:00:00.1Z ", "shop-1  | ", "Mar 01 12:00:00 host java[8]: ", "[12:00:00] "],
)
def test_a_logs_prefix_does_not_become_a_frame(saved, prefix):
    stacks = textwrap.indent("[main tid=1];work 3\nmain 2\n", prefix)
    assert_refused(attempt("flame", saved(stacks), "--format", "svg"), "stacks.txt", "log's")


def test_a_thread_may_have_a_time_in_its_name(saved):
    stacks = "[job 12:00:00 tid=5];work 3\n[job 12:00:00];main;non-virtual thunk to Foo 3\n"
    assert flame(saved(stacks)) == Profile.parse(stacks)


def test_equal_stacks_add_up_within_and_across_files(saved):
    assert flame(saved(STACKS * 2), saved(name="more.txt")) == Profile.parse(STACKS * 3)


def test_other_files_in_a_folder_are_passed_over(saved):
    saved("What these are.\n", "README.md")
    assert flame(saved().parent) == Profile.parse(STACKS)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--include Cart --exclude HashMap", "shop.Shop.main;shop.Cart.add 5"),
        ("--include HashMap --simple", "Shop.main;Cart.add;HashMap.put 30"),
        ("--include HashMap --reverse", "java.util.HashMap.put;shop.Cart.add;shop.Shop.main 30"),
        ("--include HashMap --trim Shop.main", "shop.Cart.add;java.util.HashMap.put 30"),
    ],
)
def test_flags(saved, flags, expected):
    assert flame(saved(), *flags.split()) == Profile.parse(expected)


@pytest.mark.parametrize("flags", ["--unit bytes", "-p alloc"])
def test_the_unit_is_shown(saved, flags):
    assert "3.00 MiB" in jheft("flame", saved("a 3145728"), "--format=svg", *flags.split()).stdout


def test_a_filter_that_stacks_cannot_answer_is_refused(saved):
    assert_refused(attempt("flame", saved(), "--format", "svg", "--from", "1s"), "--include")


@pytest.mark.parametrize("repeats", [1, 10_000], ids=["early", "late"])
@pytest.mark.parametrize("bad", ["main;work", "main;work 1.5", "main;work -3"])
def test_a_bad_line_is_named(saved, repeats, bad):
    outcome = attempt("flame", saved(f"{STACKS * repeats}{bad}\n{STACKS}"), "--format", "svg")
    assert_refused(outcome, "stacks.txt", f"line {4 * repeats + 1} ")
