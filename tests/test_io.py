import pytest
from support.accuracy import assert_weights
from support.command import flame
from support.jvms import JDKS, enable

EVERY_CALL = enable(
    "jdk.SocketRead",
    "jdk.SocketWrite",
    "jdk.FileRead",
    "jdk.FileWrite",
    threshold="0 ms",
    throttle="off",
)


@pytest.mark.parametrize("jdk", JDKS)
def test_socket_and_file_calls_weigh_their_time(jvms, jdk):
    recording = jvms.record(jdk, "Transfers", EVERY_CALL)
    assert_weights(flame(recording.path, "-p", "io"), recording.truth["nanos"])


@pytest.mark.parametrize("jdk", JDKS)
def test_bytes_on_request(jvms, jdk):
    recording = jvms.record(jdk, "Transfers", EVERY_CALL)
    assert_weights(flame(recording.path, "-p", "io", "--weight", "bytes"), recording.truth["bytes"])


def test_a_file_is_a_target(jvms):
    recording = jvms.record(25, "Transfers", EVERY_CALL)
    truth = recording.truth["bytes"]
    profile = flame(recording.path, "-p", "io", "--weight", "bytes", "--targets")
    assert (
        profile.leaves()["slow.pipe"] == truth["Transfers.readFile"] + truth["Transfers.writeFile"]
    )


def test_the_default_throttle_makes_a_lower_bound(jvms):
    assert "lower bound" in flame(jvms.record(25, "Transfers", "default").path, "-p", "io").notes
