import os

import pytest

pytest.register_assert_rewrite("support")

# The corpus is other people's files, which the repository does not hold.
collect_ignore_glob = [] if "JHEFT_CORPUS" in os.environ else ["test_*corpus.py"]


@pytest.fixture(scope="session")
def jvms(tmp_path_factory):
    from support.jvms import (
        Jvms,
    )  # After register_assert_rewrite, so that failures in it show their values.

    return Jvms(tmp_path_factory.mktemp("jvms"))


@pytest.fixture
def payments(jvms):
    """A JDK 25 recording in several chunks, whose test.Payment events have known amounts."""
    return jvms.record(25, "Payments", "profile")
