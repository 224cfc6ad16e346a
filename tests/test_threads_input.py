"""Every dialect and way of saving gives the same jams, and bad input a clear word."""

import gzip
import json
import random
import re

import pytest
from support.command import attempt, jheft
from support.dumps import (
    LAYOUTS,
    LOCKS,
    ODD_NAMES,
    REENTRANT,
    STARVED,
    assert_jams,
    jams,
    lock_of,
    method,
    names,
    recorded_jams,
    report,
)
from support.jfr import jfr_events
from support.jvms import EVERY_JDK
from support.live import assert_refused


@pytest.mark.parametrize("dialect", ["jstack", "jcmd", "kill-3", *LAYOUTS])
@pytest.mark.parametrize("jdk", EVERY_JDK)
def test_every_dialect_shows_the_jams(jvms, jdk, dialect):
    found = report(jams(jvms, jdk) / dialect)
    assert_jams(found)
    assert method(lock_of(found, "Jams$Ledger")["takenAt"]) == "Jams.audit"
    assert [dump["cut"] for dump in found["dumps"]] == [False]


@pytest.mark.parametrize("dialect", ["kill-3", *LAYOUTS, "plain", "json"])
def test_odd_names_are_kept(jvms, dialect):
    assert set(ODD_NAMES) < set(names(report(jams(jvms, 25) / dialect)))


@pytest.mark.parametrize("jdk", EVERY_JDK)
def test_every_thread_is_read_with_its_state(jvms, jdk):
    dump = jams(jvms, jdk) / "kill-3"
    text, [found] = dump.read_text(), report(dump)["dumps"]
    assert len(found["threads"]) == text.count(" tid=")
    states = re.findall(r'^"(.*)" #.*\n +java.lang.Thread.State: (\w+)', text, re.MULTILINE)
    assert [(it["name"], it["state"]) for it in found["threads"]][: len(states)] == states


@pytest.mark.parametrize("form", ["plain", "json"])
def test_dump_to_file_of_java_25_shows_the_monitors(jvms, form):
    found = report(jams(jvms, 25) / form)
    assert method(lock_of(found, "Jams$Ledger")["takenAt"]) == "Jams.audit"
    assert {it["class"]: sorted(it["waiters"]) for it in found["contendedLocks"]} == {
        lock: waiters for lock, (_, waiters) in LOCKS.items()
    }
    assert ["east", "west"] in map(sorted, found["deadlocks"])
    assert {pool["name"] for pool in found["starvedPools"]} == STARVED.keys()


@pytest.mark.parametrize("form", ["plain", "json"])
def test_dump_to_file_of_java_21_has_only_stacks(jvms, form):
    """They show a wait in ReentrantLock.lock, but the pool behind a monitor looks busy."""
    found = report(jams(jvms, 21) / form)
    waits = [(lock["owner"], sorted(lock["waiters"])) for lock in found["contendedLocks"]]
    assert sorted(waits) == [(None, ["dan", "eve"]), (None, ["north"]), (None, ["writer"])]
    assert found["deadlocks"] == []
    assert {pool["name"] for pool in found["starvedPools"]} == STARVED.keys() - {"locked"}


@pytest.mark.parametrize("jdk", [11, 25])
def test_a_recordings_dumps_are_read(jvms, jdk):
    recording = recorded_jams(jvms, jdk)
    found = report(recording)
    assert len(found["dumps"]) == len(jfr_events(recording, "--events", "jdk.ThreadDump"))
    assert_jams(found, LOCKS | {REENTRANT: (None, ["dan", "eve"])})


def each_line(change):
    return lambda text: "".join(change(line) for line in text.splitlines(keepends=True)).encode()


SAVED = {
    "gzip": lambda text: gzip.compress(text.encode()),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "spaces": lambda text: text.expandtabs(4).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "UTF-8 mark": lambda text: text.encode("utf-8-sig"),
    "PowerShell": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "UTF-16BE": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "after a long log": lambda text: ("INFO served /cart in 3 ms\n" * 5000 + text).encode(),
}
LOGGED = {
    "timestamps": each_line(lambda line: f"2026-03-01T12:00:00.123456789Z {line}"),
    "Compose": each_line(lambda line: f"shop-1  | {line}"),
    "CRI": each_line(lambda line: f"2026-03-01T12:00:00.123456789Z stdout F {line}"),
    "journal": each_line(lambda line: f"Mar 01 12:00:00 host java[812]: {line}"),
    "wrapper": each_line(lambda line: f"INFO   | jvm 1    | 2026/03/01 12:00:00 | {line}"),
    "Docker": each_line(lambda line: json.dumps({"log": line, "stream": "stdout"}) + "\n"),
    "lines between": each_line(lambda line: f'{line}12:00:00 INFO - "GET /cart" 200 (3 ms)\n'),
    "another program's frames": each_line(lambda line: f"{line}web |     at /app/a.js:10:5\n"),
    "empty lines between": each_line(lambda line: f"{line}\n"),
    "newest first": lambda text: "\n".join(reversed(text.splitlines())).encode(),
}


def timeless(found):
    return found | {"dumps": [(dump["cut"], dump["threads"]) for dump in found["dumps"]]}


@pytest.mark.parametrize(
    ("dialect", "way"),
    [(it, way) for it in ["kill-3", "VisualVM", "ThreadInfo", "plain"] for way in SAVED | LOGGED]
    + [(it, way) for it in ["json", "actuator"] for way in SAVED],
)
def test_the_way_of_saving_changes_nothing(jvms, dialect, way, tmp_path):
    dump = jams(jvms, 25) / dialect
    (tmp_path / "saved").write_bytes((SAVED | LOGGED)[way](dump.read_text()))
    saved, original = timeless(report(tmp_path / "saved")), timeless(report(dump))
    assert [part for part in original if saved[part] != original[part]] == []


def wrapped(width):
    return each_line(lambda line: re.sub(f"(.{{{width}}})(?=.)", r"\1\n", line))


BROKEN = {
    "wrapped at 80": wrapped(80),
    "wrapped at 100": wrapped(100),
    "shortened": each_line(lambda line: line.rstrip()[:80] + "\n"),
    "wrapped in a log": lambda text: wrapped(120)(LOGGED["timestamps"](text).decode()),
}


@pytest.mark.parametrize("way", BROKEN)
@pytest.mark.parametrize("dialect", ["kill-3", "VisualVM", "ThreadInfo"])
def test_broken_lines_are_refused_by_name(jvms, dialect, way, tmp_path):
    (tmp_path / "saved").write_bytes(BROKEN[way]((jams(jvms, 25) / dialect).read_text()))
    for command, path in [("threads", tmp_path / "saved"), ("report", tmp_path)]:
        assert_refused(attempt(command, path), "saved", "wrapped")


def test_a_thread_whose_first_line_is_broken_gives_its_frames_to_no_other(jvms, tmp_path):
    dump = jams(jvms, 25) / "kill-3"
    (tmp_path / "log").write_text(dump.read_text().replace('\n"ann" #', '\n"ann" INFO served\n#'))
    outcome = jheft("threads", tmp_path / "log", "--json")
    found, whole = json.loads(outcome.stdout), report(dump)
    assert names(found) == [name for name in names(whole) if name != "ann"]
    assert all(it["frames"] in [it["frames"] for it in whole["stacks"]] for it in found["stacks"])
    assert "lost 1 thread" in outcome.stderr


@pytest.mark.parametrize("burst", [1, 50])
def test_the_mixed_dumps_of_two_jvms_are_refused(jvms, burst, tmp_path):
    dumps = [(jams(jvms, jdk) / "kill-3").read_text().splitlines() for jdk in (21, 25)]
    numbered = [
        (at // burst, jvm, at, line) for jvm in (0, 1) for at, line in enumerate(dumps[jvm])
    ]
    log = "".join(f"shop-{jvm}  | {line}\n" for _, jvm, _, line in sorted(numbered))
    (tmp_path / "log").write_text(log)
    assert_refused(attempt("threads", tmp_path / "log"), "log", "two JVMs")


def test_a_dump_pasted_without_its_banner_is_a_dump_of_its_own(jvms, tmp_path):
    text = (jams(jvms, 25) / "jstack").read_text()
    (tmp_path / "both").write_text(text + text[text.index('"main"') :])
    first, second = report(tmp_path / "both")["dumps"]
    assert first["threads"] == second["threads"]


def test_a_cut_dump_and_a_wrapped_one_cost_no_other(jvms, tmp_path):
    folder = jams(jvms, 25)
    text, plain = (folder / "jstack").read_text(), (folder / "plain").read_text()
    parts = [text[: text.index('"ann"')], text, plain, wrapped(80)(text).decode()]
    (tmp_path / "log").write_text("".join(parts))
    outcome = jheft("threads", tmp_path / "log", "--json")
    assert len(json.loads(outcome.stdout)["dumps"]) == 4
    assert "broken lines" in outcome.stderr


def test_a_logged_exception_is_no_part_of_a_stack(jvms, tmp_path):
    dump = jams(jvms, 25) / "kill-3"
    exception = "java.io.IOException: closed\n\tat shop.Client.send(Client.java:9)\n"
    for logged in [f"\n\n{exception}", f"\n{exception}\n"]:
        (tmp_path / "log").write_text(dump.read_text().replace("\n\n", logged))
        assert report(tmp_path / "log")["stacks"] == report(dump)["stacks"]


@pytest.mark.parametrize(
    "logged",
    [
        "WARN retrying after an Exception",
        "java.io.IOException: closed",
        "java.io.IOException: closed\n\tat a.B.send(B.java:9)\n\tat a.B.main(B.java:3)",
        "java.io.IOException: closed\n\tat a.B.send(B.java:9)\n\t... 4 more",
    ],
    ids=["a mention", "no trace", "a trace", "a shortened trace"],
)
def test_what_is_logged_within_stacks_changes_none(jvms, tmp_path, logged):
    dump = jams(jvms, 21) / "kill-3"
    clean, randomly = report(dump), random.Random(1)

    def with_a_line(stack):
        lines = stack[0].splitlines(keepends=True)
        lines.insert(randomly.randrange(1, len(lines) + 1), f"{logged}\n")
        return "".join(lines)

    for _ in range(10):
        noisy = re.sub(r"(^\t(at|-) .*\n){2,}", with_a_line, dump.read_text(), flags=re.MULTILINE)
        (tmp_path / "log").write_text(noisy)
        found = report(tmp_path / "log")
        assert found["stacks"] == clean["stacks"]
        assert found["contendedLocks"] == clean["contendedLocks"]


def test_decimal_commas_change_nothing(jvms, tmp_path):
    series = [jams(jvms, 21) / name for name in ("jstack", "jcmd")]
    for dump in series:
        commas = re.sub(r"((?:cpu|elapsed)=\d+)\.", r"\1,", dump.read_text())
        (tmp_path / dump.name).write_text(commas)
    assert report(tmp_path)["cpu"] == report(*series)["cpu"] != []


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input_is_read(jvms, pack):
    dump = pack((jams(jvms, 21) / "jstack").read_bytes())
    assert_jams(json.loads(jheft("threads", "-", "--json", stdin=dump).stdout))


JAVACORE = """\
0SECTION       TITLE subcomponent dump routine
1TISIGINFO     Dump Event "user" (00004000) received
1TIDATETIME    Date: 2026/03/01 at 12:00:00:000
0SECTION       THREADS subcomponent dump routine
3XMTHREADINFO      "east" J9VMThread:0x01, java/lang/Thread:0x11, state:B, prio=5
3XMTHREADBLOCK     Blocked on: shop/Right@0x0B Owned by: "west" (J9VMThread:0x02)
4XESTACKTRACE                at shop/Bank.credit(Bank.java:30)
4XESTACKTRACE                at shop/Bank.debit(Bank.java:20(Compiled Code))
5XESTACKTRACE                   (entered lock: shop/Left@0x0A, entry count: 1)
NULL
3XMTHREADINFO      "west" J9VMThread:0x02, java/lang/Thread:0x12, state:B, prio=5
3XMTHREADBLOCK     Blocked on: shop/Left@0x0A Owned by: "east" (J9VMThread:0x01)
4XESTACKTRACE                at shop/Bank.refund(Bank.java:40)
5XESTACKTRACE                   (entered lock: shop/Right@0x0B, entry count: 1)
NULL
3XMTHREADINFO      "dan" J9VMThread:0x03, java/lang/Thread:0x13, state:P, prio=5
3XMTHREADBLOCK     Parked on: java/util/concurrent/locks/ReentrantLock$NonfairSync@0x0C \
Owned by: "west" (J9VMThread:0x02)
4XESTACKTRACE                at sun/misc/Unsafe.park(Native Method)
NULL
3XMTHREADINFO      "notified" J9VMThread:0x04, java/lang/Thread:0x14, state:CW, prio=5
3XMTHREADBLOCK     Waiting on: shop/Mailbox@0x0D Owned by: <unowned>
4XESTACKTRACE                at java/lang/Object.wait(Native Method)
NULL
3XMTHREADINFO      Anonymous native thread
NULL
0SECTION       CLASSES subcomponent dump routine
"""


def test_a_javacore_shows_its_locks(tmp_path):
    (tmp_path / "javacore.txt").write_text(JAVACORE)
    found = report(tmp_path / "javacore.txt")
    assert names(found) == ["east", "west", "dan", "notified"]
    assert [sorted(cycle) for cycle in found["deadlocks"]] == [["east", "west"]]
    assert found["deadlockDetails"][0]["stuckBehind"] == ["dan"]
    assert lock_of(found, "shop.Left")["takenAt"] == "shop.Bank.debit:20"
    assert lock_of(found, REENTRANT)["owner"] == "west"
    assert len(found["contendedLocks"]) == 3


@pytest.mark.parametrize("past", [0, 7, 30])
@pytest.mark.parametrize("dialect", ["jstack", *LAYOUTS, "plain", "json"])
def test_a_cut_dump_gives_its_complete_threads(jvms, dialect, past, tmp_path):
    """Cut in or just after the first frame of "ann"."""
    dump = jams(jvms, 25) / dialect
    text, whole = dump.read_text(), names(report(dump))
    end = text.index("enter", text.index('"ann"')) + past
    (tmp_path / "cut").write_text(text[:end])
    outcome = jheft("threads", tmp_path / "cut", "--json")
    assert names(json.loads(outcome.stdout)) == whole[: whole.index("ann")]
    assert "cut" in outcome.stderr.replace(str(tmp_path / "cut"), "")


def test_a_cut_gzip_file_gives_what_it_holds(jvms, tmp_path):
    packed = gzip.compress((jams(jvms, 25) / "jstack").read_bytes())
    (tmp_path / "dump.gz").write_bytes(packed[: len(packed) // 2])
    [dump] = report(tmp_path / "dump.gz")["dumps"]
    assert (dump["cut"], dump["threads"][0]["name"]) == (True, "main")


@pytest.mark.parametrize(
    "content",
    [
        b'INFO "GET /cart" 200\n',
        b'Exception in thread "main" java.lang.Error\n\tat shop.Main.main(Main.java:7)\n',
        b'{"threads": 8}',
        b"Full thread dump OpenJDK 64-Bit Server VM (21.0.1+12 mixed mode):\n",
        bytes(range(256)),
    ],
)
def test_a_file_with_no_dump_says_so(content, tmp_path):
    (tmp_path / "app.log").write_bytes(content)
    assert_refused(attempt("threads", tmp_path / "app.log"), "app.log", "no thread dump")


def test_an_empty_file_is_refused(tmp_path):
    (tmp_path / "app.log").touch()
    assert_refused(attempt("threads", tmp_path / "app.log"), "app.log")
