"""Every recording and dump in JHEFT_CORPUS that jheft can read gives a report."""

import json
import re

import pytest
from support.command import attempt
from support.corpus import CORPUS, references

READERS = {"jfr": "summary", "threads": "threads", "heap": "heap"}


@pytest.mark.parametrize("name", references(f"^({'|'.join(READERS)})/"))
def test_a_file_gives_a_report_or_its_readers_refusal(name):
    outcome = attempt("report", CORPUS / name, "--json")
    if outcome.status != 0:
        assert (outcome.status, outcome.stdout) == (2, "")
        assert attempt(READERS[name.split("/")[0]], CORPUS / name).status == 2, outcome.stderr
        return

    found = json.loads(outcome.stdout)
    assert found["about"]
    for finding in found["findings"]:
        assert all(finding[part] for part in ["title", "evidence", "hypothesis", "command"])
        assert not re.search(r"\bNaN\b|\binf\b", finding["title"])
        assert finding["cost"] is None or 0 <= finding["cost"]["share"] <= 1, finding["title"]
    assert all(caveat["advice"] for caveat in found["caveats"])
