"""Files that change while they are read, and files that may not be read."""

import json
import os
import shutil
import subprocess
from itertools import cycle, islice
from subprocess import PIPE

import pytest
from support.command import BINARY, event_counts, flame, jheft
from support.dumps import jams
from support.tools import SHOP

# Without these two capabilities, a file's mode binds root as it does any owner.
OBEYING_MODES = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
BLOCK_BYTES = 4096
MOST_BLOCKS = 5000


def print_while(change, file):
    """The pipe holds far less than is printed, so jheft waits in its first chunk."""
    with subprocess.Popen([BINARY, "print", file], stdout=PIPE, stderr=PIPE, bufsize=0) as process:
        first = process.stdout.read(1)
        change()
        rest, errors = process.communicate(timeout=60)
    return process.returncode, (first + rest).decode(), errors.decode()


@pytest.fixture
def recording(tmp_path):
    (tmp_path / "live.jfr").write_bytes(SHOP.read_bytes() * 4)
    return tmp_path / "live.jfr"


def test_a_recording_that_grows_is_read_as_it_was(recording):
    def append():
        with recording.open("ab") as file:
            file.write(SHOP.read_bytes())

    whole = jheft("print", recording).stdout
    assert print_while(append, recording) == (0, whole, "")


def test_a_recording_that_is_deleted_is_read_as_it_was(recording):
    whole = jheft("print", recording).stdout
    assert print_while(recording.unlink, recording) == (0, whole, "")


def test_a_recording_that_shrinks_is_named_in_an_error(recording):
    status, _, errors = print_while(lambda: os.truncate(recording, 0), recording)
    assert status == 2, errors
    assert "live.jfr" in errors.splitlines()[-1]


def output_while_growing(file, *arguments):
    """Appends copies of the file's content to it, block by block, for as long as jheft runs."""
    content = file.read_bytes()
    blocks = (content[at : at + BLOCK_BYTES] for at in range(0, len(content), BLOCK_BYTES))
    command = [BINARY, *arguments, file, "--json"]
    with file.open("ab", buffering=0) as end, subprocess.Popen(command, stdout=PIPE) as process:
        for block in islice(cycle(blocks), MOST_BLOCKS):
            end.write(block)
            if process.poll() is not None:
                break
        output, _ = process.communicate(timeout=60)
    assert process.returncode == 0
    return json.loads(output)


def test_a_recording_that_is_being_copied_gives_at_least_what_was_there(recording):
    requests = event_counts(recording)["shop.Request"]
    events = output_while_growing(recording, "summary")["events"]
    assert {it["type"]: it["count"] for it in events}["shop.Request"] >= requests
    found = output_while_growing(recording, "report")
    assert found["findings"][0]["method"] == "shop.Checkout.placeOrder"


def test_a_log_that_is_being_written_gives_its_dumps(jvms, tmp_path):
    log = shutil.copy(jams(jvms, 25) / "jcmd", tmp_path / "jvm.log")
    dumps = output_while_growing(log, "threads")["dumps"]
    first = next(dump for dump in dumps if not dump["cut"])
    assert {"east", "west", "auditor"} <= {thread["name"] for thread in first["threads"]}


def as_a_user(*arguments):
    command = [*OBEYING_MODES, BINARY, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)


def forbidden(path):
    make = path.touch if path.suffix else path.mkdir
    make(mode=0)
    return path


@pytest.mark.parametrize("name", ["private.jfr", "lost+found"])
@pytest.mark.parametrize("command", ["report", "top", "summary", "gc", "flame --format collapsed"])
def test_what_may_not_be_read_in_a_folder_is_named_and_left_out(tmp_path, command, name):
    shutil.copy(SHOP, tmp_path)
    expected = jheft(*command.split(), tmp_path).stdout
    forbidden(tmp_path / name)
    done = as_a_user(*command.split(), tmp_path)
    assert (done.returncode, done.stdout) == (0, expected), done.stderr
    [warning] = [line for line in done.stderr.splitlines() if name in line]
    assert "Permission denied" in warning


def test_the_same_among_thread_dumps(jvms, tmp_path):
    shutil.copy(jams(jvms, 25) / "jcmd", tmp_path)
    expected = jheft("threads", tmp_path).stdout
    forbidden(tmp_path / "private.txt")
    done = as_a_user("threads", tmp_path)
    assert (done.returncode, done.stdout) == (0, expected), done.stderr
    assert "private.txt" in done.stderr


def test_the_same_among_collapsed_stacks(tmp_path):
    (tmp_path / "stacks.txt").write_text("main;work 3\n")
    assert flame(tmp_path).total == 3
    forbidden(tmp_path / "private.txt")
    done = as_a_user("flame", tmp_path, "--format", "collapsed")
    assert (done.returncode, done.stdout) == (0, "main;work 3\n"), done.stderr
    assert "private.txt" in done.stderr


@pytest.mark.parametrize("command", ["report", "top", "flame", "threads", "heap", "scrub"])
def test_an_argument_that_may_not_be_read_is_an_error(tmp_path, command):
    done = as_a_user(command, forbidden(tmp_path / "private.jfr"))
    assert (done.returncode, done.stdout) == (2, "")
    assert "private.jfr" in done.stderr
    assert "Permission denied" in done.stderr
