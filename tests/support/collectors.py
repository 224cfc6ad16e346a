"""Holds `jheft gc` to the events that `jfr` prints."""

from collections import Counter
from pathlib import Path
from typing import Any

import pytest

from support.jfr import jfr_events, nanos, values_of

YOUNG = ("jdk.YoungGarbageCollection", "jdk.ZYoungGarbageCollection")
OLD = ("jdk.OldGarbageCollection", "jdk.ZOldGarbageCollection")


def gc_events(path: Path) -> Any:
    return jfr_events(path, "--events", "*GarbageCollection,GCPhasePause*,GCHeapSummary")


def assert_collections(report: Any, events: Any) -> None:
    collections = {collection["gcId"]: collection for collection in report["collections"]}
    assert len(collections) == len(report["collections"])

    for part, types in [("young", YOUNG), ("old", OLD), ("pauses", ("jdk.GCPhasePause",))]:
        found = Counter(gc_id for gc_id, it in collections.items() for _ in it[part])
        assert found == Counter(event["gcId"] for event in values_of(events, *types)), part

    paused: Counter[int] = Counter()
    for pause in values_of(events, "jdk.GCPhasePause"):
        paused[pause["gcId"]] += nanos(pause["duration"])
    for event in values_of(events, "jdk.GarbageCollection"):
        collection = collections[event["gcId"]]
        assert (collection["name"], collection["cause"]) == (event["name"], event["cause"])
        paused[event["gcId"]] = nanos(event["sumOfPauses"])
        # Each pause is rounded from ticks on its own.
        assert collection["pauseNanos"] == pytest.approx(paused[event["gcId"]], abs=10)
    assert report["totalPauseNanos"] == pytest.approx(paused.total(), abs=10 * len(paused))
