"""JFR recordings as Spark tables: `spark.read.format("jheft").load(GLOB)`.

Spark registers the `DefaultSource` of every installed module whose name starts with `pyspark_`.
"""

from pyspark_jheft.source import JheftDataSource as DefaultSource

__all__ = ["DefaultSource"]
