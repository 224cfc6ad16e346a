"""`print` against JDK 25's `jfr print`."""

import csv
import io
import json
import re
import subprocess
from xml.etree import ElementTree

import pytest
from support.command import BINARY, attempt, jheft, printed
from support.jfr import assert_same_items, jfr, jfr_events, nanos, values_of
from support.jvms import EVERY_JDK
from support.tools import SHOP


@pytest.fixture
def field_types(jvms):
    return jvms.record(25, "FieldTypes", "profile").path


def assert_json_equal(path, *options):
    expected = jfr_events(path, *options)
    assert expected
    assert_same_items(printed(path, *options), expected)


def assert_text_equal(path, *options):
    """In any order, as events that end at the same moment have none."""
    found, expected = (
        text.replace("\r\n", "\n").replace("\r", "\n").split("\n}\n\n")
        for text in (jheft("print", *options, path).stdout, jfr("print", *options, path))
    )
    assert len(expected) > 1
    assert_same_items(found, expected)


def xml_events(text):
    def content(element):
        children = [content(child) for child in element]
        return [element.tag, element.attrib, children or element.text]

    return [content(event) for event in ElementTree.fromstring(text)[0]]


def test_json_of_the_shop_keeps_the_order_too():
    expected, found = jfr_events(SHOP), printed(SHOP)
    assert_same_items(found, expected)
    in_order = found == expected
    assert in_order


@pytest.mark.parametrize("jdk", EVERY_JDK)
def test_json_of_each_jdk_with_every_field_type(jvms, jdk):
    assert_json_equal(jvms.record(jdk, "FieldTypes", "profile").path)


@pytest.mark.parametrize("jdk", [8, 25])
def test_json_of_several_chunks(jvms, jdk):
    assert_json_equal(jvms.record(jdk, "Payments", "profile").path, "--events", "test.Payment")


@pytest.mark.parametrize("compare", [assert_json_equal, assert_text_equal])
def test_paths_to_gc_roots(jvms, compare):
    path = jvms.record(25, "Survivors", "profile", "jdk.OldObjectSample#cutoff=infinity").path
    options = ("--events", "OldObjectSample")
    assert any(event["values"]["root"] for event in jfr_events(path, *options))
    compare(path, *options)


@pytest.mark.parametrize(
    "options",
    [
        ("--events", "CPULoad,jdk.GarbageCollection"),
        ("--events", "jdk.GC*,*Request"),
        ("--events", "CPU?oad"),
        ("--categories", "GC"),
        ("--categories", "Java Application,Proc*"),
        ("--categories", "Processor", "--events", "CPULoad,GarbageCollection"),
        ("--events", "JavaMonitorEnter", "--stack-depth", "0"),
        ("--events", "JavaMonitorEnter", "--stack-depth", "1"),
        ("--events", "JavaMonitorEnter", "--stack-depth", "64"),
    ],
    ids=" ".join,
)
def test_selection(options):
    assert_json_equal(SHOP, *options)


@pytest.mark.parametrize("options", [(), ("--exact",), ("--stack-depth", "20")], ids=" ".join)
def test_text_of_the_shop(options):
    assert_text_equal(SHOP, *options)


@pytest.mark.parametrize("options", [(), ("--exact",)], ids=" ".join)
@pytest.mark.parametrize("event", ["test.Primitives", "test.Units"])
def test_text_of_every_field_type(field_types, event, options):
    assert_text_equal(field_types, "--events", event, *options)


def test_text_sends_no_escape_to_the_terminal(field_types):
    text = jheft("print", field_types, "--events", "test.Control").stdout
    assert "escape" in text
    assert "\x1b" not in text


def test_xml_of_the_shop():
    options = ("print", "--xml", "--stack-depth", "2", SHOP)
    assert_same_items(jheft(*options).stdout.split("</event>"), jfr(*options).split("</event>"))


def test_xml_of_every_field_type(field_types):
    options = ("print", "--xml", "--categories", "Numbers", field_types)
    assert_same_items(xml_events(jheft(*options).stdout), xml_events(jfr(*options)))


def test_xml_is_well_formed_whatever_the_text(field_types):
    text = jheft("print", "--xml", "--events", "test.Text,test.Control", field_types).stdout
    assert len(xml_events(text)) == 14


def test_json_lines(field_types):
    *lines, last = jheft("print", "--jsonl", field_types).stdout.split("\n")
    assert last == ""
    assert_same_items([json.loads(line) for line in lines], jfr_events(field_types))


def csv_rows(*arguments):
    text = jheft("print", "--csv", *arguments).stdout
    return list(csv.DictReader(io.StringIO(text, newline=""), strict=True))


def test_csv_has_the_values():
    expected = values_of(jfr_events(SHOP), "shop.Request")
    assert_same_items(
        [
            [int(row["requestId"]), row["path"], int(row["duration"]), row["eventThread"]]
            for row in csv_rows(SHOP, "--events", "shop.Request")
        ],
        [
            [it["requestId"], it["path"], nanos(it["duration"]), it["eventThread"]["javaName"]]
            for it in expected
        ],
    )


def test_csv_of_all_types_is_rectangular(field_types):
    rows = csv_rows(field_types)
    assert len(rows) == len(jfr_events(field_types))
    assert not any(None in row or None in row.values() for row in rows)


def test_csv_keeps_texts_and_makes_no_formula(field_types):
    texts = [event["text"] or "" for event in values_of(jfr_events(field_types), "test.Text")]
    cells = [row["text"] for row in csv_rows(field_types, "--events", "test.Text")]
    # A carriage return on its own is spelled out, as it would overwrite a line in a terminal.
    texts = [re.sub("\r(?!\n)", r"\\r", text) for text in texts]
    assert cells == [f"'{text}" if text.startswith(tuple("=+-@\t\r")) else text for text in texts]


def test_csv_leaves_negative_numbers_as_numbers(field_types):
    rows = csv_rows(field_types, "--events", "test.Primitives")
    assert [int(row["large"]) for row in rows] == [0, -1, 2**63 - 1, -(2**63), 0x8000_8080]


@pytest.mark.parametrize("form", ["text", "json", "jsonl", "xml", "csv"])
def test_a_closed_pipe_is_no_error(form):
    command = [BINARY, "print", "--format", form, SHOP]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.read(10)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(
    ("option", "typed", "meant"),
    [("--events", "CPULod", "jdk.CPULoad"), ("--categories", "Procesor", "Processor")],
)
def test_an_unknown_name_gets_the_nearest(option, typed, meant):
    outcome = attempt("print", SHOP, option, typed)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert meant in outcome.stderr
