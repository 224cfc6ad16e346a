"""JDK 25's `jfr`, the source of expected values."""

import json
import re
from collections import Counter
from datetime import datetime
from decimal import Decimal
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from support.tools import jdk_output


@cache
def jfr(*arguments: str | Path) -> str:
    return jdk_output(25, "jfr", *arguments)


@lru_cache(maxsize=4)
def jfr_events(path: Path, *options: str) -> Any:
    """Callers share the result, and must not change it."""
    return json.loads(jfr("print", "--json", *options, path))["recording"]["events"]


def values_of(events: Any, *types: str) -> list[Any]:
    return [event["values"] for event in events if event["type"] in types]


def nanos(duration: str) -> int:
    """Reads PT1M2.5S."""
    seconds = {"H": 3600, "M": 60, "S": 1}
    parts = re.findall(r"(-?[\d.]+)([HMS])", duration)
    return int(sum(Decimal(amount) * seconds[unit] for amount, unit in parts) * 10**9)


def epoch_nanos(time: str) -> int:
    """Reads 2026-03-01T14:30:05.123456789Z."""
    fraction = "".join(re.findall(r"\.(\d+)", time))
    whole = datetime.fromisoformat(re.sub(r"\.\d+", "", time).replace("Z", "+00:00"))
    return int(whole.timestamp()) * 10**9 + int(fraction.ljust(9, "0"))


def assert_same_items(found: list[Any], expected: list[Any]) -> None:
    """Compares in any order, and shows one difference: pytest would take minutes over them all."""
    ours, theirs = (
        Counter(json.dumps(item, sort_keys=True) for item in items) for items in (found, expected)
    )
    extra, missing = sorted(ours - theirs), sorted(theirs - ours)
    if extra or missing:
        raise AssertionError(
            f"{len(extra)} extra and {len(missing)} missing of {len(expected)}\n"
            + _first_difference("".join(extra[:1]), "".join(missing[:1]))
        )


def _first_difference(found: str, expected: str) -> str:
    pairs = enumerate(zip(found, expected, strict=False))
    start = max(0, next((at for at, (a, b) in pairs if a != b), 0) - 150)
    return f"found:    {found[start : start + 300]}\nexpected: {expected[start : start + 300]}"
