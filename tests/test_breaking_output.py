"""A write that fails or is interrupted leaves the old output whole, and no draft."""

import fcntl
import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from support.command import BINARY
from support.comparisons import scaled_lists
from support.dumps import jams
from support.heaps import hoard
from support.tools import SHOP

# Each writes in the current folder. These replace the file that they name last.
REPLACING = [
    "report SHOP -o old.html",
    "flame SHOP -o old.html",
    "flame SHOP -o old.pb.gz",
    "top SHOP -o old.txt",
    "gc SHOP -o old.json",
    "summary SHOP -o old.txt",
    "metadata SHOP -o old.txt",
    "print SHOP -o old.jsonl",
    "view all-views SHOP -o old.txt",
    "threads THREADS -o old.txt",
    "heap HEAP -o old.txt",
    "compare --before BEFORE --after AFTER -o old.md",
    "compare --before BEFORE --after AFTER --symptom slow --change cache --log old.md",
    "export SHOP --format arrow --table samples -o old.arrow",
]
CREATING = [
    "export SHOP -o .",
    "scrub SHOP -o new.jfr",
    "scrub HEAP -o new.hprof",
    "assemble SHOP new.jfr",
    "disassemble SHOP",
]
ROOM_BYTES = 100


@pytest.fixture
def line(jvms, tmp_path_factory):
    def latencies(side):
        return scaled_lists(tmp_path_factory.mktemp(side), side, 1)[0].parent

    files = {
        "SHOP": lambda: SHOP,
        "THREADS": lambda: jams(jvms, 25) / "jcmd",
        "HEAP": lambda: hoard(jvms, ""),
        "BEFORE": lambda: latencies("before"),
        "AFTER": lambda: latencies("after"),
    }
    return lambda command: [BINARY, *(files[it]() if it in files else it for it in command.split())]


@pytest.fixture
def old(tmp_path, command):
    """What the folder holds before the command."""
    name = command.split()[-1] if command in REPLACING else "samples.parquet"
    (tmp_path / name).write_text("# The old output\n")
    return contents(tmp_path)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def run(line, folder, **options):
    return subprocess.run(
        line, cwd=folder, capture_output=True, text=True, timeout=60, check=False, **options
    )


@pytest.mark.parametrize("command", REPLACING + CREATING)
def test_a_full_disk(line, tmp_path, command, old):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (ROOM_BYTES, ROOM_BYTES))
        # The write then fails, as on a full disk, and does not end the process.
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)

    done = run(line(command), tmp_path, preexec_fn=fill_the_disk)
    assert done.returncode == 2, done.stderr
    assert "jheft: error: cannot " in done.stderr
    assert "too large" in done.stderr
    assert contents(tmp_path) == old


@pytest.mark.parametrize("command", [it.partition(" -o ")[0] for it in REPLACING if " -o " in it])
def test_a_full_disk_behind_standard_output(line, command):
    words = line(command.replace("flame", "flame --format svg"))
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(words, stdout=full, stderr=subprocess.PIPE, timeout=60, check=False)
    assert done.returncode == 2
    assert b"No space left" in done.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "kill"])
@pytest.mark.parametrize("command", REPLACING + CREATING)
def test_an_interruption(line, tmp_path, command, old, stop, monkeypatch):
    # With several threads, the rows of an export come in any order.
    monkeypatch.setenv("RAYON_NUM_THREADS", "1")
    watched = os.open(tmp_path, os.O_RDONLY)
    # The drafts of tables lie in a folder of their own, where writes would not be seen.
    event = fcntl.DN_CREATE if command.endswith("-o .") else fcntl.DN_MODIFY

    def stop_at_the_first_write():
        # The kernel sends the signal, so that no write is too short to be caught.
        signal.signal(stop, signal.SIG_DFL)
        fcntl.fcntl(watched, fcntl.F_SETSIG, stop)
        fcntl.fcntl(watched, fcntl.F_NOTIFY, event)

    words = line(command)
    done = run(words, tmp_path, preexec_fn=stop_at_the_first_write, pass_fds=[watched])
    os.close(watched)
    left = contents(tmp_path)
    assert [name for name in left if name.startswith(".")] == []
    if left == old:
        assert done.returncode in (-stop, 128 + stop), done.stderr
    else:
        # The signal may be handled only once the output is in its place. That is whole too.
        for name in left.keys() - old.keys():
            (tmp_path / name).unlink()
        for name, content in old.items():
            (tmp_path / name).write_bytes(content)
        assert run(words, tmp_path).returncode == 0
        whole = contents(tmp_path)
        assert [name for name in left if left[name] not in (old.get(name), whole.get(name))] == []
