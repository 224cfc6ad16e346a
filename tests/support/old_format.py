"""Writes recordings in format 0.9, as Oracle JDK 7 and 8 do. One tick is a microsecond."""

import struct
from collections.abc import Iterable, Sequence
from typing import Any

START_MILLIS = 1_400_000_000_000
BOOLEAN, U1, I2, U2, I4, U4, I8, U8, UTF8, UTF16, STRUCTURES = 0, 2, 3, 4, 5, 6, 7, 8, 11, 12, 15
BYTES, MILLIS, NANOS, TICKS = 1, 3, 4, 5
THREAD, JAVA_THREAD, STACK, CLASS, GROUP, METHOD, SYMBOL, GC_NAME = 7, 8, 9, 10, 31, 32, 33, 36
FORMATS = {BOOLEAN: "?", U1: "B", I2: "h", U2: "H", I4: "i", U4: "I", I8: "q", U8: "Q"}

# A name, a data type, and a unit or a pool.
Member = tuple[str, int, int]
FRAME: list[Member] = [("method", U8, METHOD), ("line", I4, 0)]
POOLS: dict[int, tuple[str, int, list[Member]]] = {
    THREAD: ("Thread", U4, [("name", UTF8, 0)]),
    JAVA_THREAD: ("JavaThread", U8, [("thread", U4, THREAD), ("group", U4, GROUP)]),
    GROUP: ("ThreadGroup", U4, [("parent", U4, GROUP), ("name", UTF8, 0)]),
    STACK: ("StackTrace", U8, [("truncated", BOOLEAN, 0), ("frames", STRUCTURES, 0)]),
    CLASS: ("Class", U8, [("loaderClass", U8, CLASS), ("name", U8, SYMBOL), ("modifiers", I2, 0)]),
    METHOD: ("Method", U8, [("class", U8, CLASS), ("name", U8, SYMBOL), ("signature", U8, SYMBOL)]),
    SYMBOL: ("UTFConstant", U8, [("utf8", UTF8, 0)]),
    GC_NAME: ("GCName", U1, [("name", UTF8, 0)]),
}
# By path: whether it has a start, a thread and a stack, and its members. Ids count from 10.
EVENTS: dict[str, tuple[str, list[Member]]] = {
    "vm/prof/execution_sample": ("", [("sampledThread", U4, THREAD), ("stackTrace", U8, STACK)]),
    "java/object_alloc_in_new_TLAB": (
        "thread stack",
        [("class", U8, CLASS), ("allocationSize", U8, BYTES), ("tlabSize", U8, BYTES)],
    ),
    "java/monitor_enter": (
        "start thread stack",
        [("klass", U8, CLASS), ("previousOwner", I8, JAVA_THREAD)],
    ),
    "vm/gc/collector/garbage_collection": (
        "start",
        [("gcId", U4, 0), ("name", U1, GC_NAME), ("sumOfPauses", I8, TICKS)],
    ),
    "vm/initial_system_property": ("", [("key", UTF8, 0), ("value", UTF16, 0)]),
    "vm/code_sweeper/clean": ("", [("disconnectedCount", I4, 0)]),
    "recordings/recording_setting": (
        "",
        [("period", I8, MILLIS), ("threshold", I8, NANOS), ("enabled", BOOLEAN, 0), ("id", I4, 0)],
    ),
}


def type_id(path: str) -> int:
    return 10 + list(EVENTS).index(path)


def _utf8(*texts: str) -> bytes:
    return b"".join(struct.pack(">H", len(text.encode())) + text.encode() for text in texts)


def _list(items: Iterable[bytes]) -> bytes:
    parts = list(items)
    return struct.pack(">i", len(parts)) + b"".join(parts)


def _record(type_id: int, body: bytes) -> bytes:
    return struct.pack(">ii", 8 + len(body), type_id) + body


def _value(data: int, value: Any) -> bytes:
    if data == STRUCTURES:
        return _list(_values(FRAME, frame) for frame in value)
    if data == UTF16:
        return struct.pack(">i", len(value)) + value.encode("utf-16-be")
    return _utf8(value) if data == UTF8 else struct.pack(">" + FORMATS[data], value)


def _values(members: list[Member], values: Sequence[Any]) -> bytes:
    return b"".join(
        _value(data, value) for (_, data, _), value in zip(members, values, strict=True)
    )


def _producer() -> bytes:
    structures = [FRAME, *(it[-1] for it in EVENTS.values()), *(it[-1] for it in POOLS.values())]
    return b"".join(
        [
            struct.pack(">i", 1)
            + _utf8("JVM", "", "http://www.oracle.com/hotspot/jvm/")
            + _list([]),
            _list(
                _list(
                    _utf8(name, name, "") + struct.pack(">BBiii", 0, data, content, 0, 0)
                    for name, data, content in members
                )
                for members in structures
            ),
            _list(
                struct.pack(">i", type_id(path))
                + _utf8(path, "", path)
                + struct.pack(
                    ">????ii",
                    "start" in has,
                    "thread" in has,
                    "stack" in has,
                    False,
                    structures.index(members),
                    0,
                )
                for path, (has, members) in EVENTS.items()
            ),
            _list(
                struct.pack(">i", pool)
                + _utf8(name, "")
                + struct.pack(">Bi", key, structures.index(members))
                for pool, (name, key, members) in POOLS.items()
            ),
        ]
    )


class OldChunk:
    def __init__(self, start_second: int = 0) -> None:
        self._start_second, self._records, self._last_checkpoint = start_second, b"", 0

    def event(self, path: str, end: int, *values: Any) -> None:
        """The values begin with the start, the thread and the stack, if the type has them."""
        has, members = EVENTS[path]
        common = [(name, {"start": I8, "thread": U4, "stack": U8}[name], 0) for name in has.split()]
        self._records += _record(type_id(path), _value(I8, end) + _values(common + members, values))

    def checkpoint(self, time: int, pools: dict[int, dict[int, Sequence[Any]]]) -> None:
        body = struct.pack(">qq", time, self._last_checkpoint)
        for pool, constants in pools.items():
            _, key_type, members = POOLS[pool]
            entries = (
                _value(key_type, key) + _values(members, it) for key, it in constants.items()
            )
            body += struct.pack(">i", pool) + _list(entries)
        self._last_checkpoint = 16 + len(self._records)
        self._records += _record(1, body)

    def finish(self) -> bytes:
        """A chunk of one second."""
        start = START_MILLIS + 1000 * self._start_second
        clock = struct.pack(
            ">5q", start, start + 1000, 10**6 * self._start_second, 10**6, self._last_checkpoint
        )
        descriptor = _record(0, _list([_producer()]) + clock + _utf8("en") + struct.pack(">i", 0))
        return (
            b"FLR\0"
            + struct.pack(">HHq", 0, 9, 16 + len(self._records))
            + self._records
            + descriptor
        )


def shop(second: int = 0) -> bytes:
    """Two threads, one after the other under one system id, that compute, allocate and wait."""
    chunk, start = OldChunk(second), 10**6 * second
    sample = "vm/prof/execution_sample"
    chunk.event("recordings/recording_setting", start, 20, -(2**63), True, type_id(sample))
    chunk.event("vm/initial_system_property", start, "db.password", "Zq9-café")
    chunk.event("vm/code_sweeper/clean", start, -3)
    chunk.event(sample, start + 100, 500, 1)
    chunk.checkpoint(start + 200, {THREAD: {500: ["early"]}, JAVA_THREAD: {11: [500, 1]}})
    chunk.event(sample, start + 300, 500, 1)
    chunk.event(sample, start + 400, 500, 2)
    chunk.event("java/object_alloc_in_new_TLAB", start + 500, 500, 2, 2, 24, 4096)
    chunk.event("java/monitor_enter", start + 9000, start + 2000, 500, 1, 1, 13)
    chunk.event(
        "vm/gc/collector/garbage_collection", start + 20_000, start + 15_000, second, 1, 5000
    )
    symbols = ["shop/Cart", "[B", "main", "total", "()V"]
    chunk.checkpoint(
        start + 10**6,
        {
            THREAD: {500: ["late"], 501: ["owner"]},
            JAVA_THREAD: {12: [500, 1], 13: [501, 1]},
            GROUP: {1: [0, "main"]},
            STACK: {1: [False, [(2, 7), (1, 3)]], 2: [False, [(1, -1)]]},
            METHOD: {1: [1, 3, 5], 2: [1, 4, 5]},
            CLASS: {1: [0, 1, 1], 2: [0, 2, 1]},
            SYMBOL: {key: [text] for key, text in enumerate(symbols, 1)},
            GC_NAME: {1: ["ParNew"]},
        },
    )
    return chunk.finish()
