"""In a program that makes garbage in one method, the first finding names that method."""

import pytest
from support.faults import CPU_OR_ALLOCATION, SMALL_YOUNG, Program, assert_first_finding, cases

CASES = cases(
    Program("Genome", CPU_OR_ALLOCATION, "Genome.splice", jdks=(17, 8, 25)),
    Program(
        "org.tide.stats.Station", CPU_OR_ALLOCATION, "Gauge.accumulate", "Long", jdks=(21, 11, 17)
    ),
    Program(
        "uk.co.orchard.search.index.Indexer",
        CPU_OR_ALLOCATION,
        "Postings.invert",
        reason="HashMap",
        jdks=(11, 25, 21),
    ),
    Program(
        "media.thumbs.Gallery",
        "allocation-pressure",
        "Tiles.scratch",
        reason="int[]",
        options=SMALL_YOUNG,
        jdks=(25, 21, 11),
    ),
)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_the_first_finding_names_the_planted_method(lab, case):
    assert_first_finding(case, case.record(lab))
