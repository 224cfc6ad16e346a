"""`--where` against the same choice made among the events that `jfr` prints."""

import pytest
from support.command import attempt, printed
from support.jfr import assert_same_items, jfr_events, nanos
from support.tools import SHOP


@pytest.fixture
def requests(jvms):
    return jvms.record(25, "Requests", "profile").path


def having(path, field, accepts):
    return [
        event
        for event in jfr_events(path)
        if field in event["values"] and accepts(event["values"][field])
    ]


def types(events):
    return {event["type"] for event in events}


def test_a_gc_id():
    expected = having(SHOP, "gcId", lambda found: found == 11)
    assert len(types(expected)) > 10
    assert_same_items(printed(SHOP, "--where", "gcId=11"), expected)


def test_a_compile_id(jvms):
    settings = ("jdk.Compilation#threshold=0 ms", "jdk.CompilerInlining#enabled=true")
    path = jvms.record(25, "Payments", "jdk.Compilation#enabled=true", *settings).path
    ids = [
        {event["values"]["compileId"] for event in jfr_events(path) if event["type"] == name}
        for name in ["jdk.Compilation", "jdk.CompilerInlining"]
    ]
    chosen = min(ids[0] & ids[1])
    assert_same_items(
        printed(path, "--where", f"compileId={chosen}"),
        having(path, "compileId", lambda found: found == chosen),
    )


@pytest.mark.parametrize("spelling", ["0x{:X}", "0x{:x}", "{}"])
def test_a_monitors_address(spelling):
    enter = next(event for event in jfr_events(SHOP) if event["type"] == "jdk.JavaMonitorEnter")
    address = enter["values"]["address"]
    assert_same_items(
        printed(SHOP, "--where", "address=" + spelling.format(address)),
        having(SHOP, "address", lambda found: found == address),
    )


def test_a_field_of_the_users_own_relates_two_types(requests):
    found = printed(requests, "--where", "requestId=40")
    assert sorted(event["type"] for event in found) == ["test.Query", "test.Request"]
    assert_same_items(found, having(requests, "requestId", lambda found: found == 40))


@pytest.mark.parametrize(
    ("condition", "ids"),
    [
        ("requestId!=0", range(1, 101)),
        ("requestId<2", [0, 0, 0, 0, 1]),
        ("requestId>98", [99, 100]),
        ("requestId>=98", [98, 99, 100]),
        ("size>1MiB", [40, 80]),
        ("size>40MiB", [80]),
        ("size=40MiB", [40]),
        ("size<1KiB", [0, 0, 0, 0]),
        ("size<=7B", [0, 0, 0, 0]),
        ("eventThread=bystander", [0, 0]),
        ("eventThread.javaName=bystander", [0, 0]),
    ],
)
def test_comparisons(requests, condition, ids):
    found = printed(requests, "--events", "test.Query", "--where", condition)
    assert sorted(event["values"]["requestId"] for event in found) == list(ids)


@pytest.mark.parametrize("limit", ["20ms", "0.02s", "20000us", "20000000ns", "20 ms"])
def test_durations_in_any_unit(limit):
    assert_same_items(
        printed(SHOP, "--where", f"duration>{limit}"),
        having(SHOP, "duration", lambda found: nanos(found) > 20_000_000),
    )


def test_conditions_must_all_hold(requests):
    (event,) = printed(requests, "--where", "path=/rep*", "--where", "requestId>40")
    assert (event["type"], event["values"]["requestId"]) == ("test.Request", 80)


def test_unsigned_numbers_compare_as_unsigned(jvms):
    path = jvms.record(25, "FieldTypes", "profile").path
    found = printed(path, "--where", f"unsignedLarge>{2**63 - 1}")
    assert [event["values"]["large"] for event in found] == [-1, -(2**63)]


def test_a_run_keeps_to_one_jvm(jvms, requests, tmp_path):
    paths = [jvms.record(21, "Requests", "profile").path, requests]
    paths.sort(key=lambda path: path.stat().st_mtime)
    joined = tmp_path / "joined.jfr"
    joined.write_bytes(b"".join(path.read_bytes() for path in paths))
    for run, path in enumerate(paths, 1):
        assert_same_items(
            printed(joined, "--where", "requestId=40", "--run", str(run)),
            having(path, "requestId", lambda found: found == 40),
        )
    assert "--run" in attempt("print", joined, "--where", "gcId=1").stderr


@pytest.mark.parametrize(
    ("condition", "hint"),
    [("gcid=1", "gcId"), ("gcId", "FIELD=VALUE"), ("duration>3MiB", "3MiB"), ("gcId>x", "gcId")],
)
def test_a_bad_condition_is_explained(condition, hint):
    outcome = attempt("print", SHOP, "--where", condition)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert hint in outcome.stderr
