"""Takes heap dumps of Hoards.java, and says how large its objects are."""

import random
import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

from support.command import data
from support.jvms import Jvms
from support.live import Process, ready
from support.tools import jdk_output

# With a 12-byte header, 4-byte references and 16 bytes before an array's elements.
ORDERS = 8_000
ORDER = 24 + 16 + 1000
MAP_ENTRY = 32 + 24
MAP = 48 + (16 + 4 * 16_384) + ORDERS * (MAP_ENTRY + ORDER)

PRIMITIVES = {
    "Z": "boolean",
    "B": "byte",
    "C": "char",
    "S": "short",
    "I": "int",
    "J": "long",
    "F": "float",
    "D": "double",
}
HIERARCHY_CLASSES = 300
# By class, the number of instances and their bytes.
Histogram = dict[str, tuple[int, int]]


def list_bytes(orders: int = ORDERS) -> int:
    """An ArrayList with no spare room, and its orders."""
    return 24 + 16 + orders * (4 + ORDER)


def jcmd(jdk: int, jvm: Process, *commands: str) -> str:
    script = jvm.folder / "commands"
    script.write_text("\n".join(commands))
    return jdk_output(jdk, "jcmd", jvm.pid, "-f", script)


@cache
def hoard(jvms: Jvms, ways: str, flags: str = "", jdk: int = 25) -> Path:
    """A dump, alone in its folder, after each of the ways that Hoards.java lists."""
    path = jvms.new_folder() / "heap.hprof"
    with ready(*jvms.command(jdk, "Hoards")) as jvm:
        for way in ways.split():
            jvm.ask(way)
        jcmd(jdk, jvm, f"GC.heap_dump {flags} {path}")
    return path


@cache
def heap(dump: Path, *flags: str | Path) -> Any:
    return data("heap", dump, *flags)


def row_of(rows: list[Any], name: str) -> Any:
    [row] = [row for row in rows if row["class"] == name]
    return row


def steps(chain: Any) -> list[str]:
    """A path as ["static a.B.FIELD", "a.C.field", "a.D"]."""
    return [
        "static " * step["static"] + ".".join(filter(None, [step["class"], step["field"]]))
        for step in chain["pathToRoot"]
    ]


@cache
def hierarchies(jvms: Jvms) -> Path:
    """Compiles Hierarchies, which makes classes of random fields and ancestors, and arrays."""
    chance = random.Random(1)
    types = [*PRIMITIVES.values(), "Object"]
    lines = [
        "public class Hierarchies {",
        "java.util.List<Object> kept = new java.util.Vector<>();",
    ]
    for number in range(HIERARCHY_CLASSES):
        root = "Thread" if number % 7 == 0 else "Object"
        parent = f"C{chance.randrange(number)}" if number > 20 else root
        fields = [f"{chance.choice(types)} f{field};" for field in range(chance.randrange(6))]
        lines.append(f"static class C{number} extends {parent} {{ {' '.join(fields)} }}")
        lines += [f"{{ kept.add(new C{number}()); }}"] * chance.randint(1, 3)
    lines += [f"{{ for (int n = 0; n < 20; n++) kept.add(new {it}[n]); }}" for it in types]
    lines.append("{ Runnable lambda = () -> kept.clear(); kept.add(lambda); } }")
    source = jvms.new_folder() / "Hierarchies.java"
    source.write_text("\n".join(lines))
    jdk_output(8, "javac", "-d", jvms.classes, source)
    return source


def source_name(name: str) -> str:
    """Turns [[Ljava.lang.String; into java.lang.String[][]."""
    element = name.lstrip("[")
    if element == name:
        return name
    return PRIMITIVES.get(element, element[1:-1]) + "[]" * name.count("[")


def _added_up(rows: list[tuple[str, int, int]]) -> Histogram:
    """The JVM dumps its filler arrays as int[]."""
    counts: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    for name, count, size in rows:
        key = "int[]" if re.match(r"jdk\.internal\.vm\.Filler(Element|Array)", name) else name
        counts[key] += count
        sizes[key] += size
    return {name: (counts[name], sizes[name]) for name in counts}


def jvm_histogram(text: str) -> Histogram:
    rows = re.findall(r"^ *(?:\d+:)? +(\d+) +(\d+) +([^\d\s]\S*)", text, re.MULTILINE)
    return _added_up([(source_name(name), int(count), int(size)) for count, size, name in rows])


def our_histogram(report: Any) -> Histogram:
    return _added_up(
        [(it["class"], it["instances"], it["shallowBytes"]) for it in report["histogram"]]
    )
