"""The data source: one partition for each file, and the rows from `jheft export`."""

import glob
import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql.datasource import DataSource, DataSourceReader, InputPartition
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from pyspark_jheft.export import BadFileError, Export, JheftError, NoSuchTableError

TABLES_WITH_FIXED_COLUMNS = {"samples", "stacks", "sources"}
FILES_IN_ONE_COMMAND = 200


class JheftDataSource(DataSource):
    """Options: `table` (default `samples`), and `jheft`, the program (default: the wheel's)."""

    @classmethod
    def name(cls) -> str:
        return "jheft"

    def schema(self) -> StructType:
        schema = from_arrow_schema(self._columns)
        for field, column in zip(schema.fields, self._columns, strict=True):
            notes = column.metadata or {}
            field.metadata = {key.decode(): value.decode() for key, value in notes.items()}
        return schema

    def reader(self, schema: StructType) -> DataSourceReader:
        columns = pa.schema(self._columns.field(name) for name in schema.names)
        return JheftReader(self._export, self._files, columns)

    @property
    def _export(self) -> Export:
        return Export(self.options.get("table", "samples"), self.options.get("jheft", "jheft"))

    @cached_property
    def _files(self) -> list[str]:
        if "paths" in self.options:
            patterns = json.loads(self.options["paths"])
        elif "path" in self.options:
            patterns = [self.options["path"]]
        else:
            raise ValueError('name the recordings: load("/recordings/*.jfr")')
        return sorted({str(file.absolute()) for pattern in patterns for file in find(pattern)})

    @cached_property
    def _columns(self) -> pa.Schema:
        """An event's fields vary with the JDK, so its table has those of all files."""
        is_fixed = self._export.table in TABLES_WITH_FIXED_COLUMNS
        size = 1 if is_fixed else FILES_IN_ONE_COMMAND
        groups = [self._files[start : start + size] for start in range(0, len(self._files), size)]
        schemas: list[pa.Schema] = []
        errors: list[JheftError] = []
        while groups and not (is_fixed and schemas):
            files = groups.pop(0)
            try:
                schemas.append(self._export.schema(files))
            except NoSuchTableError as error:
                errors.insert(0, error)
            except BadFileError as error:
                errors.append(error)
                # One bad file fails its whole group.
                groups += [files[::2], files[1::2]] if len(files) > 1 else []
        if not schemas:
            raise errors[0]
        return pa.unify_schemas(schemas, promote_options="permissive")


@dataclass
class JheftReader(DataSourceReader):
    export: Export
    files: list[str]
    columns: pa.Schema

    def partitions(self) -> Sequence[InputPartition]:
        return [InputPartition(file) for file in self.files]

    def read(self, partition: InputPartition) -> Iterator[pa.RecordBatch]:
        task = TaskContext.get()
        try:
            for batch in self.export.batches(partition.value, threads=task.cpus() if task else 0):
                yield self._with_all_columns(batch)
        except NoSuchTableError:
            return
        except BadFileError as reason:
            print(f"Skipped {partition.value}: {reason}", file=sys.stderr)

    def _with_all_columns(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        arrays = [
            batch[column.name].cast(column.type, safe=False)
            if column.name in batch.schema.names
            else pa.nulls(len(batch), column.type)
            for column in self.columns
        ]
        return pa.RecordBatch.from_arrays(arrays, schema=self.columns)


def find(pattern: str) -> list[Path]:
    """A folder stands for the files in and below it, except hidden ones, as it does for jheft."""
    pattern = pattern.removeprefix("file://")
    matches = [Path(pattern)] if Path(pattern).exists() else expand(pattern)
    below = [path for match in matches for path in expand(f"{glob.escape(str(match))}/**")]
    files = [path for path in matches + below if path.is_file()]
    if not files:
        raise FileNotFoundError(f"no file matches {pattern}; it must be on a mounted file system")
    return files


def expand(pattern: str) -> list[Path]:
    # Path.glob takes no absolute pattern, and finds hidden files.
    return [Path(name) for name in glob.glob(pattern, recursive=True)]  # noqa: PTH207
