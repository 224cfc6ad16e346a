"""The Spark data source and the example job, on a real cluster."""

import gzip
import runpy
import shutil
from collections import Counter

import pytest
from pyarrow import parquet
from pyspark.errors import AnalysisException, PythonException
from support.collapsed import Profile
from support.command import event_counts, flame, jheft
from support.spark import cluster
from support.tools import REPOSITORY, SHOP


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("spark")


@pytest.fixture(scope="module")
def fleet(jvms, tmp_path_factory):
    """Four JVMs' recordings, from two JDKs and async-profiler, and a file that is none."""
    fleet = tmp_path_factory.mktemp("a fleet")
    (fleet / "shop.jfr").write_bytes(SHOP.read_bytes())
    shutil.copy(jvms.collect(8, "Parallel").path, fleet / "old.jfr")
    shutil.copy(jvms.profile("Garbage", "event=cpu,alloc=64k").path, fleet / "async.jfr")
    (fleet / "new.jfr.gz").write_bytes(gzip.compress(jvms.collect(25, "G1").path.read_bytes()))
    (fleet / "broken.jfr").write_text("The upload failed.")
    return fleet


@pytest.fixture(scope="module")
def spark(folder, fleet):
    with cluster(folder) as spark:
        yield spark


def read(spark, table, path):
    return spark.read.format("jheft").option("table", table).load(str(path))


def test_each_file_is_a_partition_and_both_executors_read(spark, fleet, folder):
    samples = spark.read.format("jheft").load(f"{fleet}/*.jfr*")
    assert samples.rdd.getNumPartitions() == 5
    sums = samples.groupBy("profile", "unit").sum("weight").collect()
    # JDK 8 gives no sizes for survivors, so those of this fleet cannot be added up.
    assert len({unit for profile, unit, _ in sums if profile == "live"}) == 2
    totals = {profile: total for profile, _, total in sums if profile != "live"}
    assert {"cpu", "alloc", "lock"} <= totals.keys()
    assert totals == {profile: flame(fleet, "-p", profile).total for profile in totals}
    callers = set((folder / "callers").read_text().splitlines())
    assert len({caller for caller in callers if "/home/work/" in caller}) == 2


def test_the_example_job_gives_the_single_machine_profile(spark, fleet, tmp_path, monkeypatch):
    job, output = REPOSITORY / "examples/spark/fleet_profile.py", tmp_path / "alloc.txt"
    monkeypatch.setattr("sys.argv", [str(job), str(fleet), str(output), "-p", "alloc"])
    runpy.run_path(str(job), run_name="__main__")
    assert Profile.parse(output.read_text()) == flame(fleet, "-p", "alloc")
    jheft("flame", output, "--unit", "bytes", "-o", tmp_path / "alloc.html")
    assert "shop.PriceExport.render" in (tmp_path / "alloc.html").read_text()


def test_an_event_table_equals_the_exported_one(spark, fleet, tmp_path):
    """JDK 8 lacks some of this event's fields, and async-profiler the event."""
    table = "jdk.ClassLoaderStatistics"
    jheft("export", fleet, "--table", table, "-o", tmp_path)
    exported = parquet.read_table(tmp_path / f"{table}.parquet")
    frame = read(spark, table, fleet)
    assert sorted(frame.columns) == sorted(exported.column_names)
    assert 0 < exported["hiddenClassCount"].null_count < len(exported)
    assert frame.schema["chunkSize"].metadata["unit"] == "bytes"
    assert rows(frame.toArrow().select(exported.column_names)) == rows(exported)
    assert len(exported) == event_counts(fleet)[table]


def rows(table):
    return Counter(tuple(row.values()) for row in table.to_pylist())


def test_files_without_the_event_add_no_rows(spark, fleet):
    reader = spark.read.format("jheft").option("table", "shop.Request")
    requests = reader.load([str(fleet / name) for name in ("old.jfr", "shop.jfr")])
    assert requests.count() == event_counts(SHOP)["shop.Request"]


def test_a_bad_file_is_named_and_skipped(spark, fleet, folder):
    files = {source.file for source in read(spark, "sources", fleet).collect()}
    assert files == {str(file) for file in fleet.iterdir() if file.name != "broken.jfr"}
    logs = "".join(log.read_text() for log in folder.glob("home/work/*/*/stderr"))
    assert f"Skipped {fleet / 'broken.jfr'}" in logs


def test_a_file_that_an_executor_cannot_find_fails_the_job(spark, tmp_path):
    shutil.copy(SHOP, tmp_path)
    samples = read(spark, "samples", tmp_path)
    (tmp_path / SHOP.name).unlink()
    with pytest.raises(PythonException, match="No such file"):
        samples.count()


@pytest.mark.parametrize(
    ("table", "path", "complaint"),
    [("shop.Reqest", SHOP, r"shop\.Request"), ("samples", "/nowhere/*.jfr", "no file matches")],
)
def test_mistakes_are_found_before_any_task(spark, table, path, complaint):
    with pytest.raises((AnalysisException, PythonException), match=complaint):
        read(spark, table, path)
