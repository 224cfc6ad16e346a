"""The tables, as DuckDB and pyarrow read them, against the JDK's `jfr` and our own profiles."""

import re
import resource
import subprocess
from collections import Counter

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.chunks import split_into_chunks
from support.collapsed import Profile
from support.command import BINARY, attempt, event_counts, flame, jheft
from support.jfr import epoch_nanos, jfr_events, nanos, values_of
from support.leaks import leaky
from support.tools import REPOSITORY, SHOP

OWN_TABLES = {"samples", "stacks", "sources"}


def export(folder, *inputs):
    jheft("export", *inputs, "-o", folder)
    return folder


def read(folder, name):
    """With times as microseconds, which need no time zone database."""
    table = pq.read_table(folder / f"{name}.parquet")
    plain = [
        it.with_type(pa.int64()) if pa.types.is_timestamp(it.type) else it for it in table.schema
    ]
    return table.cast(pa.schema(plain)).to_pylist()


def stream(*arguments):
    done = subprocess.run(
        [BINARY, "export", *arguments], capture_output=True, timeout=60, check=True
    )
    return pa.ipc.open_stream(done.stdout).read_all()


def profiles(folder):
    stacks = read(folder, "stacks")
    frames = {row["stack_id"]: tuple(row["frames"]) for row in stacks}
    assert len(frames) == len(stacks)
    found = {}
    for row in read(folder, "samples"):
        found.setdefault(row["profile"], Counter())[frames[row["stack_id"]]] += row["weight"]
    return {name: Profile(weights) for name, weights in found.items()}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return export(tmp_path_factory.mktemp("export") / "tables", SHOP)


def test_each_event_is_a_row_of_its_types_table(shop):
    rows = {path.stem: pq.read_metadata(path).num_rows for path in shop.iterdir()}
    assert rows.keys() >= OWN_TABLES
    expected = Counter(event["type"] for event in jfr_events(SHOP, "--stack-depth", "0"))
    assert {name: count for name, count in rows.items() if name not in OWN_TABLES} == expected


def test_samples_add_up_to_the_profiles_exactly(jvms, tmp_path):
    inputs = [SHOP, leaky(jvms, 8), leaky(jvms, 25), jvms.profile("Allocations", "alloc=128k").path]
    found = profiles(export(tmp_path, *inputs))
    assert {"cpu", "wall", "alloc", "lock", "io", "exceptions"} <= found.keys()
    for name, profile in found.items():
        assert profile == flame(*inputs, "-p", name), name


def test_events_and_samples_share_their_stacks(shop):
    frames = {row["stack_id"]: tuple(row["frames"]) for row in read(shop, "stacks")}
    counts = Counter(frames[row["stack_id"]] for row in read(shop, "jdk.JavaMonitorEnter"))
    assert counts == flame(SHOP, "--event", "jdk.JavaMonitorEnter").stacks


def test_values_and_units_are_the_jdks(jvms, tmp_path):
    path = jvms.record(25, "FieldTypes", "profile").path
    tables, events = export(tmp_path, path), jfr_events(path, "--events", "test.*")

    def pairs(name):
        rows = sorted(read(tables, name), key=lambda row: row["startTime"])
        return list(zip(rows, values_of(events, name), strict=True))

    assert Counter(row["text"] for row, _ in pairs("test.Text")) == Counter(
        it["text"] for _, it in pairs("test.Text")
    )
    for row, event in pairs("test.Primitives"):
        assert row["startTime"] == epoch_nanos(event["startTime"]) // 1000
        assert (row["eventThread"], row["eventThread_id"]) == (
            "main",
            event["eventThread"]["javaThreadId"],
        )
        for name in ("flag", "letter", "tiny", "small", "medium", "large"):
            assert row[name] == event[name]
        assert (row["unsignedMedium"], row["unsignedLarge"]) == (
            event["medium"] % 2**32,
            event["large"],
        )
    assert [row["type"] for row, _ in pairs("test.Primitives")][:3] == [
        None,
        "int[][]",
        "java.lang.String",
    ]
    for row, event in pairs("test.Units"):
        assert (row["share"], row["bytes"], row["moment"]) == (
            event["share"],
            event["bytes"],
            event["bytes"] * 1000,
        )
        for name in ("nanos", "micros", "millis", "seconds"):
            assert row[name] == nanos(event[name])

    schema = pq.read_schema(tables / "test.Units.parquet")
    assert schema.field("moment").type == pa.timestamp("us", "UTC")
    units = [schema.field(name).metadata[b"unit"] for name in ("bytes", "millis", "share")]
    assert units == [b"bytes", b"nanoseconds", b"fraction"]
    plain = dict(
        duckdb.sql(
            f"SELECT key, value FROM parquet_kv_metadata('{tables}/test.Units.parquet')"
        ).fetchall()
    )
    assert (plain[b"jheft.schema.version"], plain[b"jheft.unit.bits"]) == (b"1", b"bits")


def test_structures_become_columns(shop):
    expected = values_of(jfr_events(SHOP, "--events", "GCHeapSummary"), "jdk.GCHeapSummary")
    assert Counter(
        (it["gcId"], it["when"], it["heapSpace_committedSize"])
        for it in read(shop, "jdk.GCHeapSummary")
    ) == Counter((it["gcId"], it["when"], it["heapSpace"]["committedSize"]) for it in expected)


def test_the_fields_of_different_jdks_are_merged_by_name(jvms, tmp_path):
    tables = export(tmp_path, leaky(jvms, 8), leaky(jvms, 25))
    is_old = {row["source"]: " 1.8" in row["jvm"] for row in read(tables, "sources")}
    assert sorted(is_old.values()) == [False, True]
    rows = read(tables, "jdk.ActiveRecording")
    # JDK 8 has no flush interval, which later ones put between their other fields.
    found = {(is_old[row["source"]], row["flushInterval"], row["maxSize"]) for row in rows}
    assert found == {(True, None, 0), (False, 10**9, 0)}


def test_ids_hold_across_exports(jvms, tmp_path):
    recording = leaky(jvms, 25)
    whole = export(tmp_path / "whole", recording)
    chunks = split_into_chunks(recording.read_bytes(), tmp_path)
    parts = [export(tmp_path / path.stem, path) for path in chunks]
    for name, key in [
        ("stacks", lambda row: (row["stack_id"], *row["frames"])),
        ("sources", lambda row: row["source"]),
    ]:
        assert {key(row) for part in parts for row in read(part, name)} == set(
            map(key, read(whole, name))
        )


def test_secrets_are_masked(jvms, tmp_path):
    tables = export(tmp_path, leaky(jvms, 25))
    for name in (
        "InitialEnvironmentVariable",
        "InitialSystemProperty",
        "JVMInformation",
        "SystemProcess",
    ):
        assert "Zq9-" not in str(read(tables, f"jdk.{name}"))
    properties = {row["key"]: row["value"] for row in read(tables, "jdk.InitialSystemProperty")}
    assert (properties["db.password"], properties["region"]) == ("***", "north")
    assert {(row["user"], row["password"]) for row in read(tables, "test.Login")} == {
        ("ada", "***")
    }


@pytest.mark.parametrize("name", ["samples", "stacks", "sources", "jdk.JavaMonitorEnter"])
def test_an_arrow_stream_holds_the_same_table(shop, name):
    table = stream(SHOP, "--table", name, "--format", "arrow")
    expected = pq.read_table(shop / f"{name}.parquet").cast(table.schema)
    order = [(it.name, "ascending") for it in table.schema if it.name != "frames"]
    assert table.sort_by(order).equals(expected.sort_by(order))
    empty = stream(SHOP, "--table", name, "--format", "arrow", "--schema")
    assert (empty.schema, empty.num_rows) == (table.schema, 0)


def test_the_manuals_queries_run(shop, monkeypatch):
    monkeypatch.chdir(shop.parent)
    queries = re.findall(
        r"```sql\n(.*?)```", (REPOSITORY / "docs/export.md").read_text(), re.DOTALL
    )
    methods, sites, pauses, waits, lines = (duckdb.sql(query).fetchall() for query in queries)
    cpu = flame(SHOP, "-p", "cpu")
    assert methods[0][1] == pytest.approx(cpu.leaves().most_common(1)[0][1] / 1e9)
    assert sites[0][0].startswith("shop.")
    assert pauses[0][1] == event_counts(SHOP)["jdk.GarbageCollection"]
    assert sum(row[1] for row in waits) == pytest.approx(flame(SHOP, "-p", "lock").total / 1e6)
    assert Profile.parse("\n".join(line for (line,) in lines)) == cpu


def test_a_failed_write_leaves_no_table(tmp_path):
    small_files = "trap '' XFSZ; ulimit -f 8; exec \"$@\""
    command = ["sh", "-c", small_files, "sh", BINARY, "export", SHOP, "-o", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert (done.returncode, "too large" in done.stderr) == (2, True), done.stderr
    assert list(tmp_path.iterdir()) == []


def test_an_earlier_exports_tables_are_pointed_out(tmp_path):
    export(tmp_path, SHOP, "--table", "CPULoad")
    assert (
        "jdk.CPULoad.parquet" in jheft("export", SHOP, "--table", "samples", "-o", tmp_path).stderr
    )
    assert "jdk.CPULoad" in attempt("export", SHOP, "--table", "CPULod", "-o", tmp_path).stderr


def test_more_files_and_tables_than_may_be_open(payments, tmp_path):
    fleet = tmp_path / "fleet"
    fleet.mkdir()
    chunk = bytearray(split_into_chunks(payments.path.read_bytes(), tmp_path)[0].read_bytes())
    start = int.from_bytes(chunk[32:40], "big")
    for number in range(200):
        chunk[32:40] = (start + number * 10**10).to_bytes(8, "big")
        (fleet / f"{number}.jfr").write_bytes(chunk)
    (fleet / "bad.jfr").write_bytes(b"not a recording")
    done = subprocess.run(
        [BINARY, "export", fleet, "-o", tmp_path / "tables"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (24, 24)),
        env={"RAYON_NUM_THREADS": "2"},
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    assert (done.returncode, "bad.jfr" in done.stderr) == (0, True), done.stderr
    assert sum(row["amount"] for row in read(tmp_path / "tables", "test.Payment")) == 200 * 10 * 700
