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


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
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
