"""`metadata` against JDK 25's `jfr metadata`."""

import re

import pytest
from support.command import data, jheft
from support.jfr import assert_same_items, jfr
from support.tools import SHOP


def assert_metadata_equal(*arguments):
    found, expected = jheft("metadata", *arguments).stdout, jfr("metadata", *arguments)
    assert "class " in expected
    assert_same_items(found.split("\n}\n"), expected.split("\n}\n"))
    in_order = found == expected
    assert in_order


@pytest.mark.parametrize("jdk", [8, 11, 17, 21, 25])
def test_each_jdk_with_every_field_type(jvms, jdk):
    assert_metadata_equal(jvms.record(jdk, "FieldTypes", "profile").path)


def test_async_profiler(jvms):
    assert_metadata_equal(jvms.profile("Allocations", "alloc=128k").path)


@pytest.mark.parametrize(
    "options", [("--events", "shop.Request,CPU*"), ("--categories", "GC")], ids=" ".join
)
def test_selection(options):
    assert_metadata_equal(*options, SHOP)


def test_json_has_the_same_fields():
    text = jfr("metadata", "--events", "GarbageCollection", SHOP)
    (described,) = data("metadata", "--events", "GarbageCollection", SHOP)["types"]
    assert described["name"] == "jdk.GarbageCollection"
    assert [field["name"] for field in described["fields"]] == re.findall(r" (\w+);", text)
