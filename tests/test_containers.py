"""The same events, however they are packed."""

import gzip
import zipfile

import pytest
from support.command import event_counts, flame
from support.payments import AMOUNTS


def assert_all_payments(profile, *recordings):
    for site in recordings[0].truth["amount"]:
        assert profile.under(site) == sum(
            recording.truth["amount"][site] for recording in recordings
        )


@pytest.fixture
def older_payments(jvms):
    return jvms.record(21, "Payments", "profile")


def test_gzip_is_known_by_its_content(payments, tmp_path):
    packed = tmp_path / "no-extension"
    packed.write_bytes(gzip.compress(payments.path.read_bytes()))
    assert_all_payments(flame(packed, *AMOUNTS), payments)
    assert event_counts(packed) == event_counts(payments.path)


@pytest.mark.parametrize(
    "method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED], ids=["stored", "deflated"]
)
def test_zip(payments, tmp_path, method):
    packed = tmp_path / "recording.zip"
    with zipfile.ZipFile(packed, "w", method) as archive:
        archive.write(payments.path, "recording.jfr")
    assert_all_payments(flame(packed, *AMOUNTS), payments)


def blocks(data):
    return [data[start : start + 65536] for start in range(0, len(data), 65536)]


def lz4(data):
    """A frame of stored blocks: Python has no compressor for this format."""
    stored = [(len(block) | 1 << 31).to_bytes(4, "little") + block for block in blocks(data)]
    return bytes.fromhex("04224d18 60 40 82") + b"".join(stored) + bytes(4)


def zstd(data):
    """A frame of raw blocks, closed by an empty last one."""
    raw = [(len(block) << 3).to_bytes(3, "little") + block for block in blocks(data)]
    return bytes.fromhex("28b52ffd 00 38") + b"".join(raw) + bytes([1, 0, 0])


@pytest.mark.parametrize("pack", [gzip.compress, lz4, zstd], ids=["gzip", "lz4", "zstd"])
def test_compressed_files_joined_with_cat(payments, older_payments, tmp_path, pack):
    joined = tmp_path / "joined"
    joined.write_bytes(pack(older_payments.path.read_bytes()) + pack(payments.path.read_bytes()))
    assert_all_payments(flame(joined, *AMOUNTS), payments, older_payments)


@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, lz4, zstd], ids=["plain", "gzip", "lz4", "zstd"]
)
def test_stdin(payments, pack):
    assert_all_payments(flame("-", *AMOUNTS, stdin=pack(payments.path.read_bytes())), payments)


def test_several_files_add_up(payments, older_payments):
    assert_all_payments(
        flame(payments.path, older_payments.path, *AMOUNTS), payments, older_payments
    )


def test_files_of_two_jdks_joined_with_cat_add_up(payments, older_payments, tmp_path):
    joined = tmp_path / "joined.jfr"
    joined.write_bytes(older_payments.path.read_bytes() + payments.path.read_bytes())
    assert_all_payments(flame(joined, *AMOUNTS), payments, older_payments)

    older, newer = event_counts(older_payments.path), event_counts(payments.path)
    assert event_counts(joined) == {
        name: older.get(name, 0) + newer.get(name, 0) for name in older | newer
    }
