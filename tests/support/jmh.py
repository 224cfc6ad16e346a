"""Builds the JMH profiler and examples/jmh with Maven, and runs the benchmarks."""

import json
import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from support.collapsed import Profile
from support.command import BINARY
from support.tools import LATE_OPTIMISER, REPOSITORY, SHORT_LIFE, TOOLS, jdk_tool, require, tool

BARE_JRE = "Program Files/jre 8/bin/java"
SHORT_RUN = {"-f": "1", "-wi": "1", "-w": "200ms", "-i": "2", "-r": "300ms"}


@dataclass(frozen=True)
class Run:
    cwd: Path
    output: str

    @property
    def results(self) -> list[Any]:
        """What JMH itself wrote with -rf json."""
        results: list[Any] = json.loads((self.cwd / "jmh-result.json").read_text())
        return results

    @property
    def folder(self) -> Path:
        (folder,) = (self.cwd / "jheft-profiles").glob("[!.]*")
        return folder

    @property
    def files(self) -> set[str]:
        return {file.name for file in self.folder.iterdir()}

    def collapsed(self, profile: str) -> Profile:
        return Profile.parse((self.folder / f"collapsed-{profile}.txt").read_text())


class Jmh:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.target = self._maven("jmh", "profiler", "install")
        self._jars = {
            version: self._maven("examples/jmh", version, f"-Djmh.version={version}", "package")
            for version in ["1.25", "1.37"]
        }
        self._path = folder / "bin"
        self._path.mkdir()
        (self._path / "jheft").symlink_to(require(BINARY))

    def run(
        self,
        options: str,
        arguments: str,
        *,
        java: int | Path = 25,
        version: str = "1.37",
        cwd: Path | None = None,
        jvm_options: tuple[str, ...] = (),
        has_jheft: bool = True,
    ) -> Run:
        """Runs JMH with the profiler's options, for a short time unless the arguments say more."""
        cwd = cwd or Path(mkdtemp(dir=self._folder))
        words = shlex.split(arguments)
        short = [word for pair in SHORT_RUN.items() if pair[0] not in words for word in pair]
        done = subprocess.run(
            [
                jdk_tool(java, "java") if isinstance(java, int) else java,
                # JMH would refuse to run beside any other JMH on the machine.
                *["-Djmh.ignoreLock=true", "-Xmx128m", *LATE_OPTIMISER, *jvm_options],
                *["-jar", self._jars[version] / "benchmarks.jar"],
                *["-prof", f"jheft.Profiler:{options}", *words, *short, "-rf", "json"],
            ],
            cwd=cwd,
            env={"PATH": str(self._path if has_jheft else cwd)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=180,
            check=False,
        )
        return Run(cwd, done.stdout.decode(errors="replace"))

    def _maven(self, project: str, name: str, *arguments: str) -> Path:
        copy = self._folder / name
        shutil.copytree(REPOSITORY / project, copy, ignore=shutil.ignore_patterns("target"))
        path = f"{TOOLS / 'bin'}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            ["mvn", "--batch-mode", "--offline", f"-Dmaven.repo.local={tool('maven')}", *arguments],
            cwd=copy,
            env=os.environ | {"PATH": path, "MAVEN_OPTS": " ".join(SHORT_LIFE)},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return copy / "target"
