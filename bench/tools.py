"""Where the benchmark finds what scripts/fetch-tools installed."""

import os
from pathlib import Path

TOOLS = Path(os.environ.get("JHEFT_TOOLS") or Path.home() / ".cache/jheft-tools").absolute()
JAVA = TOOLS / "jdk25/bin/java"
JAVAC = TOOLS / "jdk25/bin/javac"
JFR = TOOLS / "jdk25/bin/jfr"
CONVERTER = TOOLS / "jars/jfr-converter.jar"
ASYNC_PROFILER = TOOLS / "libasyncProfiler.so"
GNU_TIME = TOOLS / "bin/time"
