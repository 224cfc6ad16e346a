"""Sum one profile over many recordings, and write it as collapsed stacks for `jheft flame`."""

import argparse
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql


def collapsed_stacks(spark: SparkSession, recordings: str, profile: str) -> DataFrame:
    def table(name: str) -> DataFrame:
        return spark.read.format("jheft").option("table", name).load(recordings)

    samples = table("samples").where(sql.col("profile") == profile)
    # A stack has the same id in every file, so only ids and sums cross the network.
    weights = samples.groupBy("stack_id", "unit").agg(sql.sum("weight").alias("weight"))
    stacks = table("stacks").dropDuplicates(["stack_id"])
    return (
        weights.where("weight > 0")
        .join(stacks, "stack_id")
        .select(sql.array_join("frames", ";").alias("stack"), "weight", "unit")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", help="a glob or a folder, the same on every machine")
    parser.add_argument("output", type=Path, help="a file on this machine")
    parser.add_argument("-p", "--profile", default="cpu")
    arguments = parser.parse_args()

    spark = SparkSession.builder.appName("jheft fleet profile").getOrCreate()
    stacks = collapsed_stacks(spark, arguments.recordings, arguments.profile).coalesce(8).cache()
    units = [row.unit for row in stacks.select("unit").distinct().collect()]
    if len(units) != 1:
        parser.error(
            f"the {arguments.profile} profile needs one unit, and has {units or 'no samples'}"
        )
    with arguments.output.open("w", encoding="utf-8") as output:
        output.writelines(f"{row.stack} {row.weight}\n" for row in stacks.toLocalIterator())
    print(f"To draw it: jheft flame {arguments.output} --unit {units[0]}")


if __name__ == "__main__":
    main()
