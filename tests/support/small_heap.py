"""Writes a heap dump of a few objects, where a real JVM's is too large to damage with aim."""

import struct

REFERENCE, BYTE, LONG = 2, 8, 11
# A name, the superclass's position from 1, and the fields.
CLASSES = [
    ("java/lang/Object", 0, []),
    ("java/lang/Class", 1, []),
    ("java/lang/String", 1, [("value", REFERENCE), ("coder", BYTE)]),
    ("java/lang/Thread", 1, [("name", REFERENCE), ("tid", LONG)]),
    ("java/lang/ref/Reference", 1, [("referent", REFERENCE)]),
    ("java/lang/ref/WeakReference", 5, []),
    ("java/util/ArrayList", 1, [("elementData", REFERENCE)]),
    ("[Ljava/lang/Object;", 1, []),
    ("[B", 1, []),
]


def small_heap(more: bytes = b"") -> bytes:
    """`more` is added to its one segment."""

    def record(tag: int, body: bytes) -> bytes:
        return struct.pack(">BII", tag, 0, len(body)) + body

    def instance(address: int, class_number: int, fields: bytes) -> bytes:
        return struct.pack(">BQIQI", 0x21, address, 1, class_number * 64, len(fields)) + fields

    names = [it[0] for it in CLASSES] + [name for it in CLASSES for name, _ in it[2]]
    head = b"JAVA PROFILE 1.0.2\0" + struct.pack(">IQ", 8, 0)
    head += b"".join(record(1, struct.pack(">Q", at) + it.encode()) for at, it in enumerate(names))
    heap = b""
    for number, (name, parent, fields) in enumerate(CLASSES, 1):
        head += record(2, struct.pack(">IQIQ", number, number * 64, 1, names.index(name)))
        heap += struct.pack(">BQIQ44xHH", 0x20, number * 64, 1, parent * 64, 0, 1)
        heap += struct.pack(">QBQH", len(CLASSES), REFERENCE, 0x1080, len(fields))
        heap += b"".join(struct.pack(">QB", names.index(field), kind) for field, kind in fields)
        heap += struct.pack(">BQ", 5, number * 64)
    head += record(4, struct.pack(">4QIi", 1, len(CLASSES), 0, 0, 4, 7))
    head += record(5, struct.pack(">IIIQ", 1, 1, 1, 1))
    heap += struct.pack(">BQIIB", 0x23, 0x1000, 1, 4, BYTE) + b"main"
    heap += instance(0x1020, 3, struct.pack(">QB", 0x1000, 0))
    heap += instance(0x1040, 4, struct.pack(">QQ", 0x1020, 1))
    heap += instance(0x1060, 6, struct.pack(">Q", 0x1020))
    heap += instance(0x1080, 7, struct.pack(">Q", 0x10A0))
    heap += struct.pack(">BQIIQ3Q", 0x22, 0x10A0, 1, 3, 8 * 64, 0x1060, 0x1080, 0)
    heap += struct.pack(">BQIIBQII", 8, 0x1040, 1, 1, 3, 0x1080, 1, 0)
    return head + record(0x1C, heap + more) + record(0x2C, b"")
