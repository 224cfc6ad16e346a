"""The bar for every weight: within 10% of what the program measured, at each call site."""

import pytest

from support.collapsed import Profile

TOLERANCE = 0.10


def assert_weights(profile: Profile, truth: dict[str, int]) -> None:
    assert truth
    assert profile.at(truth) == pytest.approx(truth, rel=TOLERANCE)


def assert_shares(profile: Profile, truth: dict[str, int]) -> None:
    assert len(truth) > 1
    assert _shares(profile.at(truth)) == pytest.approx(_shares(truth), rel=TOLERANCE)


def assert_nothing_else(profile: Profile, truth: dict[str, int]) -> None:
    assert profile.total == pytest.approx(sum(truth.values()), rel=TOLERANCE)


def _shares(weights: dict[str, int]) -> dict[str, float]:
    return {site: weight / sum(weights.values()) for site, weight in weights.items()}
