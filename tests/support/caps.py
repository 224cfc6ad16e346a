"""Runs jheft within 2 GiB, and 5 s of CPU time, which a busy machine does not use up."""

import subprocess
from pathlib import Path
from tempfile import mkdtemp

from support.command import BINARY

CAPS = ["prlimit", f"--as={2 << 30}", "--cpu=5", "--core=0"]


def capped(command: str, parent: Path, **files: Path) -> subprocess.CompletedProcess[bytes]:
    """In a new folder, with these files in place of the words that name them."""
    words = [files.get(word, word) for word in command.split()]
    folder = mkdtemp(dir=parent)
    return subprocess.run(
        [*CAPS, BINARY, *words], cwd=folder, capture_output=True, timeout=120, check=False
    )
