"""What is planted in each program in tests/programs/faults, and which settings can show it."""

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from support.command import data
from support.lab import SETTINGS, Lab

SMALL_YOUNG = "-Xmn16m"
CPU_OR_ALLOCATION = "cpu-hot-spot allocation-pressure"


@dataclass(frozen=True)
class Program:
    main: str
    rules: str = ""
    """The rules that may come first, with spaces between them. A healthy program has none."""
    method: str = ""
    """Without its package."""
    reason: str = ""
    """A frame or class that the finding should mention."""
    options: str = ""
    jdks: tuple[int, int, int] = (8, 17, 25)
    """For the settings `default`, `profile` and `jheft`."""
    seconds: int = 3
    unnamed: Mapping[str, str] = field(default_factory=dict)
    """The settings that show the fault but not its method, and why."""
    unseen: Mapping[str, str] = field(default_factory=dict)
    """The settings that cannot show the fault, and why."""

    @property
    def name(self) -> str:
        return self.main.rpartition(".")[2]

    @property
    def full_method(self) -> str:
        return self.main.removesuffix(self.name) + self.method


@dataclass(frozen=True)
class Case:
    program: Program
    settings: str
    jdk: int

    def __str__(self) -> str:
        return f"{self.program.name}-{self.settings}-{self.jdk}"

    def record(self, lab: Lab) -> Path:
        it = self.program
        return lab.record(self.jdk, it.main, self.settings, *it.options.split(), seconds=it.seconds)


def cases(*programs: Program) -> list[Case]:
    return [
        Case(program, settings, jdk)
        for program in programs
        for settings, jdk in zip(SETTINGS, program.jdks, strict=True)
        if settings not in program.unseen
    ]


def record_side_by_side(lab: Lab, sleepers: Iterable[Case]) -> dict[str, Path]:
    with ThreadPoolExecutor(4) as pool:
        files = {str(case): pool.submit(case.record, lab) for case in sleepers}
    return {name: file.result() for name, file in files.items()}


def report(*arguments: str | Path) -> Any:
    return data("report", *arguments)


def titles(found: Any) -> list[str]:
    return [f"{it['severity']} {it['rule']}: {it['title']}" for it in found["findings"]]


def finding(found: Any, rule: str) -> Any:
    matches = [it for it in found["findings"] if it["rule"] == rule]
    assert len(matches) == 1, titles(found)
    return matches[0]


def caveats(found: Any) -> dict[str, Any]:
    return {it["rule"]: it for it in found["caveats"]}


def assert_first_finding(case: Case, file: Path) -> None:
    found = report(file)
    assert found["findings"], found["caveats"]
    first, program = found["findings"][0], case.program
    assert first["rule"] in program.rules.split(), titles(found)
    assert first["evidence"]
    assert first["hypothesis"]
    if case.settings not in program.unnamed:
        assert first["method"] == program.full_method, titles(found)
        assert program.method in first["title"]
        assert program.reason in str(first)


def assert_healthy(*files: Path) -> None:
    assert [it for it in titles(report(*files)) if not it.startswith("info")] == []
