"""The JDKs and other tools that scripts/fetch-tools installs."""

import os
import subprocess
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
SHOP = REPOSITORY / "examples/shop/shop.jfr"
TOOLS = Path(os.environ.get("JHEFT_TOOLS", Path.home() / ".cache/jheft-tools")).absolute()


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
