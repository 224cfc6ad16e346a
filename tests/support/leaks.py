"""Runs Leaks.java with secrets in every place that a JVM takes them from."""

import subprocess
from functools import cache
from pathlib import Path

from support.jvms import PROGRAMS, Jvms, enable
from support.tools import jdk_output, tool

# Every secret begins so, and nothing else does.
MARK = b"Zq9-"
OPTIONS = [
    "-Ddb.password=Zq9-property Zq9-after-a-blank",
    "-Ddb.url=jdbc:postgresql://db/shop?user=ada&password=Zq9-query&ssl=true",
    "-Dregion=north",
]
PROGRAM = "Leaks --api-key Zq9-argument --port 8080"
ENVIRONMENT = {"SHOP_TOKEN": "Zq9-variable", "ANYTHING": "Zq9-other-variable"}
SETTINGS = [
    "profile",
    enable("jdk.ObjectAllocationInNewTLAB", "jdk.ObjectAllocationOutsideTLAB"),
    enable("jdk.ThreadDump", period="everyChunk"),
]


@cache
def leaky(jvms: Jvms, jdk: int, *options: str) -> Path:
    """The recording, in a folder of its own."""
    folder = jvms.new_folder()
    recorder = (
        options
        if "-agentpath" in "".join(options)
        else (f"-Dsettings={','.join(SETTINGS)}", *options)
    )
    command = jvms.command(jdk, PROGRAM, *OPTIONS, *recorder)
    subprocess.run(
        command, cwd=folder, env=ENVIRONMENT, capture_output=True, timeout=120, check=True
    )
    return folder / "recording.jfr"


def mission_control_counts(*paths: Path) -> list[dict[str, int]]:
    """For each file, the count of each event type that Mission Control's library finds."""
    program = ("-cp", f"{tool('jars/jmc')}/*", PROGRAMS / "jmc/CountEvents.java")
    rows = [line.split("\t") for line in jdk_output(25, "java", *program, *paths).splitlines()]
    return [
        {name: int(count) for file, name, count in rows if file == str(path) and count != "0"}
        for path in paths
    ]
