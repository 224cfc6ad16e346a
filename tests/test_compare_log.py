"""The investigation log gains four lines, and what it held stays as it was."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.command import attempt, jheft
from support.comparisons import scaled_lists, sides, write_lists
from support.live import assert_refused
from support.pages import markdown_page

SYMPTOM = "Checkout is slow"
CHANGE = "Pay outside the lock"


@pytest.fixture
def log(tmp_path):
    return tmp_path / "investigation.md"


@pytest.fixture
def command(tmp_path, log):
    """Each side's p95 is its slow value: 480 ms before, and 120 ms after."""
    before, after = (
        write_lists(tmp_path, side, [[fast + it] * 90 + [slow + it] * 10 for it in (-0.1, 0, 0.1)])
        for side, fast, slow in [("before", 40, 480), ("after", 20, 120)]
    )

    def words(symptom=SYMPTOM, change=CHANGE):
        return [
            *sides(before, after),
            "--unit",
            "ms",
            "--log",
            log,
            "--symptom",
            symptom,
            "--change",
            change,
        ]

    return words


def entry(text):
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def test_an_entry(command, log):
    assert "better" in jheft(*command()).stdout.lower()
    symptom, evidence, change, result = entry(log.read_text())
    assert re.search(f"{SYMPTOM}.*p95.*480", symptom)
    assert "before-1.txt" in evidence
    assert CHANGE in change
    assert re.search("480.*120", result)
    assert "better" in result.lower()


@pytest.mark.parametrize(
    "notes",
    [
        b"# Notes\n\nMy own words.\n",
        b"# Notes\n\nNo final newline",
        b"\xef\xbb\xbf# Notes\r\n\r\nFrom Notepad\r\n",
        b"# Notes\r\n\r\nNo final newline",
        b"Caf\xe9, in Windows-1252\n",
        b"",
    ],
)
def test_appending_keeps_every_byte_and_the_line_ending(command, log, notes):
    log.write_bytes(notes)
    jheft(*command())
    first = log.read_bytes()
    jheft(*command(symptom="Search is slow"))
    both = log.read_bytes()

    assert first.startswith(notes)
    assert both.startswith(first)
    assert both.splitlines()[: len(notes.splitlines())] == notes.splitlines()
    assert len(entry(both[len(notes) :].decode())) == 8
    assert both.count(b"\r\n") == (both.count(b"\n") if b"\r\n" in notes else 0)


def test_a_log_in_utf_16_is_continued_or_left_alone(command, log):
    notes = "# Notes\r\n".encode("utf-16")
    log.write_bytes(notes)
    if attempt(*command()).status == 0:
        assert SYMPTOM in log.read_text("utf-16")
    else:
        assert log.read_bytes() == notes


def test_line_breaks_in_the_texts_leave_four_lines(command, log):
    jheft(*command(symptom="Slow\n# at noon", change="One\r\n```\nthing"))
    assert len(entry(log.read_text())) == 4
    assert markdown_page(log.read_text()).tags["pre"] == 0


def test_a_link_and_permissions_survive(command, log, tmp_path):
    target = tmp_path / "notes.md"
    target.write_text("# Notes\n")
    target.chmod(0o640)
    log.symlink_to(target)
    jheft(*command())
    assert SYMPTOM in target.read_text()
    assert target.stat().st_mode & 0o777 == 0o640


def test_entries_written_at_once_are_all_whole(command, log):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda it: jheft(*command(f"symptom {it}", f"change {it}")), range(8)))
    found = re.findall(r"symptom (\d).*\n.*\n.*change \1", log.read_text())
    assert sorted(found) == list("01234567")


def test_a_failed_gate_is_logged_too(tmp_path, log):
    files = sides(scaled_lists(tmp_path, "before", 1), scaled_lists(tmp_path, "after", 2))
    texts = ["--log", log, "--symptom", SYMPTOM, "--change", CHANGE]
    assert attempt(*files, *texts, "--fail-on-regression", "5%").status == 1
    assert "worse" in entry(log.read_text())[-1].lower()


def test_an_error_writes_nothing(command, log):
    assert_refused(attempt(*command()[:-2]), "--change")
    assert_refused(attempt(*command(), "--metric", "nothing"))
    assert not log.exists()


def test_the_log_is_not_the_output_nor_an_input(command, log, tmp_path):
    log.write_text("# Notes\n")
    assert_refused(attempt(*command(), "-o", log))
    assert log.read_text() == "# Notes\n"

    run = tmp_path / "before-1.txt"
    content = run.read_bytes()
    assert attempt(*(run if word == log else word for word in command())).status == 2
    assert run.read_bytes() == content
