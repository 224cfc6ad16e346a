"""Runs the built jheft."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.collapsed import Profile
from support.tools import REPOSITORY, require

BINARY = Path(os.environ.get("JHEFT", REPOSITORY / "target/release/jheft")).absolute()


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: str
    stderr: str


def attempt(*arguments: str | Path, stdin: bytes = b"") -> Outcome:
    """Runs jheft, whatever its exit status. The timeout turns a hang into a failure."""
    done = subprocess.run(
        [require(BINARY), *arguments], input=stdin, capture_output=True, timeout=60, check=False
    )
    return Outcome(done.returncode, done.stdout.decode(), done.stderr.decode())


def jheft(*arguments: str | Path, stdin: bytes = b"") -> Outcome:
    outcome = attempt(*arguments, stdin=stdin)
    assert outcome.status == 0, outcome.stderr
    return outcome


def flame(*arguments: str | Path, stdin: bytes = b"") -> Profile:
    outcome = jheft("flame", *arguments, "--format", "collapsed", stdin=stdin)
    return Profile.parse(outcome.stdout, notes=outcome.stderr)


def data(*arguments: str | Path) -> Any:
    return json.loads(jheft(*arguments, "--json").stdout)


def top(*arguments: str | Path) -> Any:
    return data("top", *arguments, "-n", "0")


def printed(*arguments: str | Path) -> Any:
    return data("print", *arguments)["recording"]["events"]


def event_counts(*arguments: str | Path, stdin: bytes = b"") -> dict[str, int]:
    """The count of each event type that occurs."""
    events = json.loads(jheft("summary", *arguments, "--json", stdin=stdin).stdout)["events"]
    return {event["type"]: event["count"] for event in events if event["count"]}
