"""The folder that JHEFT_CORPUS names, and its manifest."""

import csv
import os
import re
from pathlib import Path

CORPUS = Path(os.environ["JHEFT_CORPUS"])
RECORDINGS = r"\.jfr(\.gz|\.zip)?$"


def references(pattern: str) -> dict[str, str]:
    """For each file whose name has the pattern, what another tool found in it."""
    rows = csv.DictReader((CORPUS / "MANIFEST.tsv").read_text().splitlines(), delimiter="\t")
    return {row["file"]: row["reference"] for row in rows if re.search(pattern, row["file"])}
