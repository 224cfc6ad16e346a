import json
import re

import pytest
from support.command import jheft
from support.jvms import EVERY_JDK
from support.tools import SHOP, jdk_output


def assert_summary_equals_the_jdks(path):
    table = jdk_output(25, "jfr", "summary", path)
    rows = re.findall(r"^ (\S+) +([1-9]\d*) +(\d+)$", table, re.MULTILINE)
    expected = {name: (int(count), int(size)) for name, count, size in rows}
    assert "jdk.Metadata" in expected

    events = json.loads(jheft("summary", path, "--json").stdout)["events"]
    assert {
        event["type"]: (event["count"], event["bytes"]) for event in events if event["count"]
    } == expected


@pytest.mark.parametrize("jdk", EVERY_JDK)
def test_recordings_of_each_jdk(jvms, jdk):
    assert_summary_equals_the_jdks(jvms.record(jdk, "Payments", "profile").path)


def test_a_recording_of_async_profiler(jvms):
    assert_summary_equals_the_jdks(jvms.profile("Allocations", "alloc=128k").path)


def test_the_shop_recording():
    assert_summary_equals_the_jdks(SHOP)
