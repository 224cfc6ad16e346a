"""Writes recordings that no JVM would."""

import struct
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

LONG, STRING, NODE, EVENT = 10, 11, 12, 32
# A name, attributes and children.
Element = tuple[str, dict[str, object], Sequence["Element"]]


def numbers(*values: int) -> bytes:
    encoded = bytearray()
    for value in values:
        while value >= 0x80:
            encoded.append(value & 0x7F | 0x80)
            value >>= 7
        encoded.append(value)
    return bytes(encoded)


def text(content: str) -> bytes:
    return numbers(3, len(content)) + content.encode()


def record(type_id: int, body: bytes) -> bytes:
    """With its size padded to four bytes, as the JVM writes it."""
    size = 4 + len(numbers(type_id) + body)
    padded = bytes(size >> shift & 0x7F | 0x80 * (shift < 21) for shift in (0, 7, 14, 21))
    return padded + numbers(type_id) + body


def header(size: int, metadata: int = 68) -> bytes:
    return b"FLR\0" + struct.pack(">HH7qI", 2, 1, size, 0, metadata, 10**18, 10**9, 0, 10**9, 1)


def field(name: str, type_id: int, **attributes: object) -> Element:
    return "field", {"name": name, "class": type_id} | attributes, []


def declare(name: str, type_id: int, *fields: Element, **attributes: object) -> Element:
    return "class", {"name": name, "id": type_id} | attributes, fields


def _metadata(types: Sequence[Element]) -> bytes:
    strings: dict[str, int] = {}

    def indexes(*texts: object) -> bytes:
        return numbers(*(strings.setdefault(str(it), len(strings)) for it in texts))

    def write(element: Element) -> bytes:
        name, attributes, children = element
        pairs = b"".join(indexes(*pair) for pair in attributes.items())
        below = b"".join(map(write, children))
        return indexes(name) + numbers(len(attributes)) + pairs + numbers(len(children)) + below

    tree = write(("root", {}, [("metadata", {}, types)]))
    return record(0, numbers(0, 0, 1, len(strings)) + b"".join(map(text, strings)) + tree)


def pool(type_id: int, count: int, entries: bytes) -> bytes:
    return record(1, numbers(0, 0, 0, 0, 1, type_id, count) + entries)


def chunk(*records: bytes, types: Iterable[Element] = ()) -> bytes:
    """One sound event, then the records. An event has a text, a node's key and an array."""
    node = field("node", NODE, constantPool="true")
    fields = [field("text", STRING), node, field("list", LONG, dimension=1)]
    declared = [
        declare("long", LONG),
        declare("java.lang.String", STRING),
        declare("test.Event", EVENT, *fields, superType="jdk.jfr.Event"),
        *(list(types) or [declare("test.Node", NODE, node)]),
    ]
    body = _metadata(declared) + record(EVENT, text("sound") + numbers(1, 0)) + b"".join(records)
    return header(68 + len(body)) + body


def _doubling(levels: int, users: int = 0) -> list[Element]:
    """Each type holds the next twice."""
    ids = [NODE, *range(100, 100 + levels), STRING]
    types = [declare(f"T{it}", it, field("a", to), field("b", to)) for it, to in pairwise(ids)]
    return types + [declare(f"U{it}", 1000 + it, field("a", NODE)) for it in range(users)]


def _web(width: int) -> bytes:
    """A node that refers to itself in many fields."""
    fields = [field(f"f{it}", NODE, constantPool="true") for it in range(width)]
    return chunk(
        pool(NODE, 1, numbers(1, *[1] * width)), types=[declare("test.Node", NODE, *fields)]
    )


READABLE: dict[str, Callable[[], bytes]] = {
    "an event of size zero": lambda: chunk(numbers(0, EVENT)),
    "a string that is itself": lambda: chunk(
        pool(STRING, 1, numbers(7, 2, 7)), record(EVENT, numbers(2, 7, 0, 0))
    ),
    "a constant that holds itself": lambda: _web(1),
    "a constant that holds itself many times": lambda: _web(200),
    "a wrapper of itself": lambda: chunk(
        pool(NODE, 1, numbers(1, 1)),
        types=[
            declare("test.Node", NODE, field("node", NODE, constantPool="true"), simpleType="true")
        ],
    ),
    "a huge array": lambda: chunk(record(EVENT, numbers(1, 0, 2**31 - 1, 5))),
    "a huge string": lambda: chunk(record(EVENT, numbers(3, 2**31 - 1, 65))),
    "a huge pool": lambda: chunk(pool(NODE, 2**31 - 1, numbers(1, 0))),
}
# By a part of the error.
REFUSED: dict[str, Callable[[], bytes]] = {
    "contains itself": lambda: chunk(types=[declare("test.Node", NODE, field("node", NODE))]),
    "65,536 fields": lambda: chunk(types=_doubling(30)),
    "a million fields": lambda: chunk(types=_doubling(13, users=20_000)),
}
