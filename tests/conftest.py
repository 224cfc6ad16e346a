import gc
import os

import pytest

pytest.register_assert_rewrite("support")

# After register_assert_rewrite, so that failures in them show their values.
from support.jvms import Jvms  # noqa: E402
from support.lab import Lab  # noqa: E402

# The corpus is other people's files, which the repository does not hold.
collect_ignore_glob = [] if "JHEFT_CORPUS" in os.environ else ["test_*corpus.py"]

# Printed recordings parse to millions of objects with no cycle, and searching them takes longer.
gc.set_threshold(1_000_000)


@pytest.fixture(scope="session")
def jvms(tmp_path_factory):
    """Each of xdist's workers has its temporary folder within that of the whole session."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "jvms"
    folder.mkdir(exist_ok=True)
    return Jvms(folder)


@pytest.fixture(scope="session")
def lab(jvms):
    return Lab(jvms)


@pytest.fixture
def payments(jvms):
    """A JDK 25 recording in several chunks, whose test.Payment events have known amounts."""
    return jvms.record(25, "Payments", "profile")
