"""Runs `jheft export`, and reads its Arrow stream."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow as pa


class JheftError(RuntimeError):
    pass


class BadFileError(JheftError):
    """A file holds nothing that jheft can read."""


class NoSuchTableError(JheftError):
    """None of the files knows the event type."""


def error_for(message: str) -> JheftError:
    """Tells errors about the files' content from those about the machine."""
    last = message.rpartition("\n")[2]
    if re.search(r": at byte \d+: |: there is no JFR recording", last):
        return BadFileError(message)
    return NoSuchTableError(message) if "there is no event type" in last else JheftError(message)


@dataclass(frozen=True)
class Export:
    table: str
    program: str

    def schema(self, files: Sequence[str]) -> pa.Schema:
        with self._stream(["--schema", "--", *files], threads=0) as stream:
            return stream.read_all().schema

    def batches(self, file: str, threads: int) -> Iterator[pa.RecordBatch]:
        with self._stream(["--", file], threads) as stream:
            yield from stream

    @contextmanager
    def _stream(self, arguments: list[str], threads: int) -> Iterator[pa.RecordBatchReader]:
        command = [self._find(), "export", f"--table={self.table}", "--format=arrow", *arguments]
        environment = os.environ | {"RAYON_NUM_THREADS": str(threads)}
        broken = None
        # A file, since a full pipe of warnings would stop the stream.
        with tempfile.TemporaryFile() as stderr:
            with subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=stderr, env=environment
            ) as process:
                try:
                    yield pa.ipc.open_stream(process.stdout)
                except (pa.ArrowInvalid, OSError) as error:
                    broken = error
            stderr.seek(0)
            said = stderr.read().decode(errors="replace")
        if process.returncode or broken:
            raise error_for(said.strip() or f"jheft ended with {process.returncode}") from broken
        sys.stderr.write(said)

    def _find(self) -> str:
        """A wheel puts the program beside its Python, which need not be on PATH."""
        folders = [sysconfig.get_path("scripts"), *os.get_exec_path()]
        found = shutil.which(self.program, path=os.pathsep.join(folders))
        if found is None:
            raise JheftError(
                f"{self.program} was not found: install jheft's wheel on every machine"
            )
        return found
