#!/usr/bin/env python3
"""Fill fuzz/corpus with small inputs from the tests' own programs and builders."""

import json
import sys
import tempfile
from pathlib import Path

FUZZ = Path(__file__).resolve().parent
sys.path.append(str(FUZZ.parent / "tests"))

from support import dumps, old_format  # noqa: E402
from support.command import jheft  # noqa: E402
from support.comparisons import jmh_result  # noqa: E402
from support.jvms import Jvms  # noqa: E402
from support.small_heap import small_heap  # noqa: E402
from support.tools import SHOP  # noqa: E402


def seeds(folder: Path) -> dict[str, list[bytes]]:
    jvms = Jvms(folder)
    dropped = "*Flag,*Property,Module*,NativeLibrary,ThreadDump"
    jheft("scrub", SHOP, folder / "shop.jfr", "--to", "300ms", "--exclude-events", dropped)
    profiled = jvms.profile("Locks", "event=cpu,alloc=8m,lock=10ms,wall=200ms").path
    jheft("scrub", profiled, folder / "async.jfr", "--to", "300ms", "--exclude-events", dropped)
    (folder / "old.jfr").write_bytes(old_format.shop())
    jheft("scrub", folder / "old.jfr", folder / "converted.jfr")
    texts = [*dumps.jams(jvms, 25).iterdir(), *dumps.virtual_jams(jvms, 25).iterdir()]
    scores = jmh_result("a.B.run", [2.4, 2.5, 2.6], params={"size": "10"})
    histograms = {"score": 2, "scoreUnit": "us/op", "rawDataHistogram": [[[[2, 9], [3, 1]]]] * 3}
    sampled = scores | {"mode": "sample", "primaryMetric": histograms}
    return {
        "jfr": [path.read_bytes() for path in sorted(folder.glob("*.jfr"))],
        "hprof": [small_heap()],
        "threads": [path.read_bytes() for path in texts],
        "jmh": [json.dumps([result]).encode() for result in (scores, sampled)],
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for target, contents in seeds(Path(folder)).items():
            (FUZZ / "corpus" / target).mkdir(parents=True, exist_ok=True)
            for number, content in enumerate(contents):
                (FUZZ / "corpus" / target / f"seed-{number}").write_bytes(content)


if __name__ == "__main__":
    main()
