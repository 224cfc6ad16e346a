import pytest
from support.accuracy import assert_weights
from support.command import flame
from support.jvms import JDKS, enable


@pytest.mark.parametrize("jdk", JDKS)
def test_old_object_samples_name_the_sites_that_keep_objects(jvms, jdk):
    """The JDK lists some survivors, and no amount of leaked bytes to compare with the truth."""
    recording = jvms.record(jdk, "Survivors", enable("jdk.OldObjectSample", cutoff="0 ns"))
    profile = flame(recording.path, "-p", "live")
    kept = profile.at(recording.truth["bytes"])
    assert all(kept.values())
    assert sum(kept.values()) > 0.9 * profile.total
    assert profile.under("Survivors.discard") == 0


def test_async_profiler_gives_true_surviving_bytes(jvms):
    recording = jvms.profile("Survivors", "alloc=128k,live")
    profile = flame(recording.path, "-p", "live")
    assert_weights(profile, recording.truth["bytes"])
    assert profile.under("Survivors.discard") == 0


def test_native_bytes_allocated(jvms):
    recording = jvms.profile("NativeBuffers", "nativemem=64k")
    assert_weights(flame(recording.path, "-p", "native"), recording.truth["bytes"])


def test_native_bytes_not_freed(jvms):
    recording = jvms.profile("NativeBuffers", "nativemem=64k")
    truth = recording.truth["bytes"]
    profile = flame(recording.path, "-p", "native", "--unfreed")
    assert_weights(profile, {"NativeBuffers.leak": truth["NativeBuffers.leak"]})
    assert profile.under("NativeBuffers.borrow") < truth["NativeBuffers.borrow"] / 100
