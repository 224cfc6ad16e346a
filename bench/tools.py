"""Where the benchmark finds jheft, and what scripts/fetch-tools installed."""

import os
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
RELEASE_BINARY = REPOSITORY / "target/release/jheft"
TOOLS = Path(os.environ.get("JHEFT_TOOLS") or Path.home() / ".cache/jheft-tools").absolute()
JAVA = TOOLS / "jdk25/bin/java"
JAVAC = TOOLS / "jdk25/bin/javac"
JCMD = TOOLS / "jdk25/bin/jcmd"
JFR = TOOLS / "jdk25/bin/jfr"
CONVERTER = TOOLS / "jars/jfr-converter.jar"
ASYNC_PROFILER = TOOLS / "libasyncProfiler.so"
GNU_TIME = TOOLS / "bin/time"
