"""The JDKs and other tools that scripts/fetch-tools installs."""

import os
import subprocess
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
SHOP = REPOSITORY / "examples/shop/shop.jfr"
TOOLS = Path(os.environ.get("JHEFT_TOOLS", Path.home() / ".cache/jheft-tools")).absolute()

# A tool lives for a second, in which the optimising compiler would only take the tests' cores.
SHORT_LIFE = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
# Keeps that compiler for a program's hot code, and off the code that starts the recorder.
LATE_OPTIMISER = ["-XX:Tier4InvocationThreshold=100000", "-XX:Tier4CompileThreshold=300000"]


def require(path: Path) -> Path:
    if not path.exists():
        pytest.fail(
            f"{path} is missing: run scripts/test, which fetches and builds it", pytrace=False
        )
    return path


def tool(name: str) -> Path:
    return require(TOOLS / name)


def jdk_tool(jdk: int, name: str) -> Path:
    return tool(f"jdk{jdk}/bin/{name}")


def output_of(*command: str | Path, cwd: Path | None = None) -> str:
    """Runs a tool that must succeed, in an empty environment to keep JAVA_TOOL_OPTIONS out."""
    done = subprocess.run(
        command, cwd=cwd, env={}, capture_output=True, text=True, timeout=120, check=False
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def jdk_output(jdk: int, name: str, *arguments: str | Path) -> str:
    """Runs javac, jcmd or the like. The environment is empty, so the encoding needs saying."""
    options = [*SHORT_LIFE, "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8"]
    prefix = "" if name == "java" else "-J"
    return output_of(jdk_tool(jdk, name), *(prefix + it for it in options), *arguments)
