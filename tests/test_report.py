"""The report's flags and formats, on the recording of Shop."""

import json
import re
import shlex

import pytest
from support.command import attempt, jheft
from support.faults import finding, report, titles
from support.jfr import jfr_events, nanos, values_of
from support.live import assert_refused
from support.pages import Page, markdown_page
from support.tools import REPOSITORY, SHOP

SEVERITIES = ["critical", "warning", "info"]


@pytest.fixture(scope="module")
def found():
    return report(SHOP)


def test_both_planted_faults_are_found(found):
    assert finding(found, "lock-contention")["method"] == "shop.Checkout.placeOrder"
    assert "Checkout$Ledger" in finding(found, "lock-contention")["title"]
    assert finding(found, "cpu-hot-spot")["method"] == "shop.Spelling.distance"
    assert "Catalog.search" in str(finding(found, "cpu-hot-spot"))


def test_the_worst_comes_first(found):
    severities = [it["severity"] for it in found["findings"]]
    assert severities == sorted(severities, key=SEVERITIES.index)


def test_the_cost_of_a_lock_is_a_share_of_the_workers_time(found):
    waits = values_of(jfr_events(SHOP, "--events", "JavaMonitorEnter"), "jdk.JavaMonitorEnter")
    waited = sum(nanos(it["duration"]) for it in waits if "Ledger" in it["monitorClass"]["name"])
    eight_workers_for_ten_seconds = 80e9
    share = finding(found, "lock-contention")["cost"]["share"]
    assert 0.95 * waited / eight_workers_for_ten_seconds <= share <= 1


def test_files_alone_mean_report():
    assert jheft(SHOP).stdout == jheft("report", SHOP).stdout


def test_every_command_that_a_finding_offers_works(found):
    for it in found["findings"]:
        program, *arguments = shlex.split(it["command"])
        assert program == "jheft"
        assert jheft(*arguments).stdout


def test_app_moves_the_blame():
    lock = finding(report(SHOP, "--app", "com.sun.net.httpserver"), "lock-contention")
    assert lock["method"].startswith("com.sun.net.httpserver.")

    both = report(SHOP, "--app", "com.sun.net.httpserver", "--app", "shop")
    assert finding(both, "lock-contention")["method"] == "shop.Checkout.placeOrder"


def test_filters_apply():
    found = report(SHOP, "--exclude", "Checkout")
    assert "shop.Checkout.placeOrder" not in [it["method"] for it in found["findings"]]
    assert "Spelling.distance" in str(titles(found))


@pytest.mark.parametrize("gate", SEVERITIES)
def test_fail_on_exits_with_1_from_that_severity_up(found, gate):
    worst = SEVERITIES.index(found["findings"][0]["severity"])
    outcome = attempt("report", SHOP, "--fail-on", gate)
    assert outcome.status == (1 if worst <= SEVERITIES.index(gate) else 0)
    assert "Checkout.placeOrder" in outcome.stdout


def test_shop_fails_on_warning_and_the_report_is_still_written(tmp_path):
    file = tmp_path / "report.json"
    assert attempt("report", SHOP, "--fail-on", "warning", "-o", file).status == 1
    assert json.loads(file.read_text())["findings"]


def test_every_format_has_every_title(found):
    text = " ".join(jheft("report", SHOP).stdout.replace("`", "").split())
    markdown = markdown_page(jheft("report", SHOP, "--format", "markdown").stdout).text
    for it in found["findings"] + found["caveats"]:
        assert it["title"].replace("`", "") in text
        assert it["title"].replace("`", "") in markdown


@pytest.mark.parametrize(
    ("extension", "form"), [("md", "markdown"), ("html", "html"), ("json", "json")]
)
def test_the_extension_picks_the_format(tmp_path, extension, form):
    file = tmp_path / f"report.{extension}"
    jheft("report", SHOP, "-o", file)
    assert file.read_text() == jheft("report", SHOP, "--format", form).stdout


def test_the_html_is_one_file_with_flame_graphs_and_charts(found):
    page = Page(jheft("report", SHOP, "--format", "html").stdout)
    assert page.links == []
    assert page.data["report"]["findings"] == found["findings"]
    flames = {it["profile"]: it for it in page.data["flames"]}
    assert "shop.Spelling.distance" in flames["cpu"]["names"]
    assert "shop.Checkout.placeOrder" in flames["lock"]["names"]
    assert any(series["points"] for it in page.data["charts"] for series in it["series"])


def test_the_page_of_rules_is_up_to_date(found):
    rules = jheft("report", "--rules").stdout
    assert rules == (REPOSITORY / "docs/rules.md").read_text()
    named = set(re.findall(r"[a-z-]+", rules))
    assert {it["rule"] for it in found["findings"]} <= named


def test_a_cut_recording_gives_the_findings_of_its_whole_chunks(tmp_path, found):
    cut = tmp_path / "cut.jfr"
    cut.write_bytes(SHOP.read_bytes() + SHOP.read_bytes()[:1000])
    assert titles(report(cut)) == titles(found)


def test_bad_input(tmp_path):
    (tmp_path / "notes.txt").write_text("Nothing about a JVM.\n")
    assert_refused(attempt("report", tmp_path / "notes.txt"), "notes.txt")
    assert_refused(attempt("report", SHOP, tmp_path / "gone.jfr"), "gone.jfr")
    assert_refused(attempt("report", SHOP, "--fail-on", "doom"), "warning")


def test_a_report_never_replaces_its_input(tmp_path):
    file = tmp_path / "recording.json"
    file.write_bytes(SHOP.read_bytes())
    assert_refused(attempt("report", file, "-o", file))
    assert file.read_bytes() == SHOP.read_bytes()
