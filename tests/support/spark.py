"""A Spark cluster on loopback: a driver, and two executors in processes of their own."""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyspark
import pytest
from pyspark.sql import SparkSession

from support.command import BINARY
from support.tools import REPOSITORY, SHORT_LIFE, require, tool

JVM_OPTIONS = " ".join(SHORT_LIFE)

SETTINGS = {
    "spark.master": "local-cluster[2,1,1024]",
    "spark.cores.max": "2",
    "spark.scheduler.minRegisteredResourcesRatio": "1",
    "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.extraJavaOptions": JVM_OPTIONS,
    "spark.executor.extraJavaOptions": JVM_OPTIONS,
    "spark.python.authenticate.socketTimeout": "120s",
    "spark.sql.shuffle.partitions": "2",
    "spark.ui.enabled": "false",
}


@contextmanager
def cluster(folder: Path) -> Iterator[SparkSession]:
    """Each call of jheft adds the folder of the process that made it to `folder/callers`."""
    # Executors work below Spark's home, so it gets one of its own.
    home = folder / "home"
    home.mkdir()
    for part in ["bin", "jars", "python"]:
        (home / part).symlink_to(Path(pyspark.__file__).with_name(part))
    (home / "RELEASE").touch()
    callers, binary = (shlex.quote(str(it)) for it in (folder / "callers", require(BINARY)))
    (folder / "jheft").write_text(f'#!/bin/sh\npwd >>{callers}\nexec {binary} "$@"\n')
    (folder / "jheft").chmod(0o755)

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(folder), prepend=os.pathsep)
        patch.setenv("PYTHONPATH", str(REPOSITORY / "python"), prepend=os.pathsep)
        patch.setenv("JAVA_HOME", str(tool("jdk21")))
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_HOME", str(home))
        patch.setenv("SPARK_LOCAL_DIRS", str(folder))
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "127.0.0.1")
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        warehouse = {"spark.sql.warehouse.dir": str(folder / "warehouse")}
        spark = SparkSession.builder.config(map={**SETTINGS, **warehouse}).getOrCreate()
        try:
            yield spark
        finally:
            spark.stop()
