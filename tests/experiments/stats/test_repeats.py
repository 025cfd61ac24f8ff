"""Statistics of deals that are played twice, against answers that are known."""

import numpy as np
import pytest

from mutant_experiments.stats.intervals import paired_difference
from mutant_experiments.stats.repeats import repeated_share


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_the_share_that_the_deal_decides_is_found_whatever_the_seats_advantage(share):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(200):
        first, other = np.eye(3)[rng.choice(3, (2, 500), p=[0.6, 0.3, 0.1])]
        estimate = repeated_share(first, np.where(rng.random((500, 1)) < share, first, other))
        covered += estimate.low <= share <= estimate.high
    assert covered >= 184
    assert repeated_share(np.ones((9, 2)), np.ones((9, 2))) is None


@pytest.mark.parametrize(("deals", "favourite"), [(10, 0.6), (30, 0.5), (300, 0.99)])
def test_the_share_that_the_deal_decides_is_covered_when_few_results_vary(deals, favourite):
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        first, other = np.eye(2)[rng.choice(2, (2, deals), p=[favourite, 1 - favourite])]
        second = np.where(rng.random((deals, 1)) < 0.3, first, other)
        if estimate := repeated_share(first, second):
            covered.append(estimate.low <= 0.3 <= estimate.high)
    assert np.mean(covered) >= 0.93


def test_a_paired_difference_covers_a_rare_change():
    rng, old = np.random.default_rng(0), np.zeros(500)
    estimates = [paired_difference(1.0 * (rng.random(500) < 0.004), old) for _ in range(300)]
    assert np.mean([each.low <= 0.004 <= each.high for each in estimates]) >= 0.94
