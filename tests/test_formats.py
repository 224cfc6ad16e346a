"""Each export in a reader that is not ours. A thread's name holds `;`, newline, ESC and markup."""

import json
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from support.command import flame, jheft, top
from support.payments import AMOUNTS
from support.tools import SHOP, output_of, tool


@pytest.fixture
def export(payments, tmp_path):
    def write(name, *options):
        jheft("flame", payments.path, *AMOUNTS, "--threads", "-o", tmp_path / name, *options)
        return tmp_path / name

    return write


@pytest.fixture
def total(payments):
    return sum(payments.truth["amount"].values())


def pprof_self_weights(path, unit):
    table = output_of(
        tool("bin/pprof"), "-top", "-symbolize=none", "-nodefraction=0", f"-unit={unit}", path
    )
    rows = re.findall(r"^ *([1-9]\d*)[a-zA-Z]* +\S+% +\S+% +\S+ +\S+% +(.+)$", table, re.MULTILINE)
    return {name: int(weight) for weight, name in rows}


def test_collapsed_keeps_a_name_in_one_frame(payments):
    roots = flame(payments.path, *AMOUNTS, "--threads").roots()
    truth = payments.truth["amount"]
    assert roots.pop("[main]") == truth["Payments.purchase"]
    ((awkward, weight),) = roots.items()
    assert re.fullmatch(r"\[odd[^\x1b]+ end\]", awkward)
    assert weight == truth["Payments.refund"]


def test_the_table_sends_no_escape_to_the_terminal(payments):
    table = jheft("top", payments.path, *AMOUNTS, "--by", "thread").stdout
    assert "\x1b" not in table
    assert any("odd" in line and "next" in line for line in table.splitlines())


def test_json_rows(payments):
    rows = top(payments.path, *AMOUNTS, "--by", "thread")["rows"]
    assert [row["self"] for row in rows] == sorted(payments.truth["amount"].values(), reverse=True)
    assert "</script>" in rows[0]["name"]


def test_speedscope(export, total):
    document = json.loads(export("out.speedscope.json").read_text())
    assert sum(sum(profile["weights"]) for profile in document["profiles"]) == total
    frames = document["shared"]["frames"]
    used = {
        frames[index]["name"]
        for profile in document["profiles"]
        for stack in profile["samples"]
        for index in stack
    }
    assert {"Payments.refund", "Payments.purchase"} <= used


def test_firefox(export, total):
    document = json.loads(export("out.json", "--format", "firefox").read_text())
    assert sum(sum(thread["samples"]["weight"]) for thread in document["threads"]) == total


def test_svg_is_well_formed_and_shows_markup_as_text(export):
    svg = ElementTree.parse(export("out.svg")).getroot()
    assert "<img src=x>" in "".join(svg.itertext())
    assert not svg.findall(".//{*}img")


def test_html_gains_no_element_from_a_name(export):
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _attributes: tags.append(tag)
    page = export("out.html").read_text()
    parser.feed(page)
    assert "Payments.refund" in page
    assert "script" in tags
    assert "img" not in tags


def test_pprof_survives_the_name(export, total):
    assert sum(pprof_self_weights(export("out.pb.gz"), "minimum").values()) == total


@pytest.mark.parametrize(("profile", "unit"), [("alloc", "B"), ("lock", "ns"), ("cpu", "ns")])
def test_pprof_has_the_weights_of_collapsed(tmp_path, profile, unit):
    jheft("flame", SHOP, "-p", profile, "-o", tmp_path / "out.pb.gz")
    weights = pprof_self_weights(tmp_path / "out.pb.gz", unit)
    collapsed = flame(SHOP, "-p", profile)
    assert sum(weights.values()) == collapsed.total
    heaviest, weight = collapsed.leaves().most_common(1)[0]
    assert weights[heaviest] == weight
