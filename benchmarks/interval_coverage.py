"""How often the 95% intervals of win rates hold the truth, and how wide ordinary ones are.

Where deals have two kinds of result, every sample is enumerated and the coverage is exact.
Elsewhere it is simulated.
"""

import argparse
import functools
import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import stdtrit
from scipy.stats import binom

from mutant_env.arrays import Doubles
from mutant_experiments.stats.intervals import Rate, Sample, mean_rate, share_interval

LEAST_COVERAGE, MOST_GROWTH = 0.93, 0.05
DEALS = (30, 50, 100, 300, 1000, 3000, 10_000)
ROTATIONS = (2, 3, 4)
_LOW_RATES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.25, 0.4)
RATES = (*_LOW_RATES, 0.5, *(1 - rate for rate in reversed(_LOW_RATES)))
TIED = (0.0, 0.25, 0.5, 0.75, 0.9, 0.99, 1.0)
# A figure, and the case that gave it.
Case = tuple[float, str]


def deal_results(rotations: int) -> Doubles:
    """Return the mean win shares that a deal of so many games can have."""
    return np.arange(rotations + 1) / rotations


def result_probabilities(rate: float, tied: float, rotations: int, whole: bool) -> Doubles | None:
    """Return the probability of each of `deal_results`, or None if so many ties rule out the rate.

    A tied deal gives a fair share. The others are won or lost whole, or else game by game.
    """
    rest = (rate - tied / rotations) / (1 - tied) if tied < 1 else 0.0
    if not 0 <= rest <= 1 or (tied == 1 and rate != 1 / rotations):
        return None
    wins = np.arange(rotations + 1)
    ends = (1 - rest) * (wins == 0) + rest * (wins == rotations)
    others = ends if whole else binom.pmf(wins, rotations, rest)
    return np.asarray((1 - tied) * others + tied * (wins == 1))


def two_result_coverage(deals: int, worse: float, better: float) -> Case:
    """Compute the least exact coverage, over all true rates between the two results."""
    counts, step = np.arange(deals + 1), better - worse
    means = worse + step * counts / deals
    variances = step**2 * counts * (deals - counts) / deals**2 / (deals - 1)
    intervals = [share_interval(m, v, deals) for m, v in zip(means, variances, strict=True)]
    lows, highs = np.array([(interval.low, interval.high) for interval in intervals]).T
    # Coverage is least just outside the end of some interval.
    truths = np.concatenate([lows - 1e-9, highs + 1e-9]).clip(worse, better)
    shares = ((truths - worse) / step).clip(0, 1)
    # Both ends rise with the count, so the samples that cover are those between two counts.
    assert np.diff([lows, highs]).min() >= 0, "a loss raised a bound"
    first, beyond = np.searchsorted(highs, truths), np.searchsorted(lows, truths, "right")
    covered = binom.cdf(beyond - 1, deals, shares) - binom.cdf(first - 1, deals, shares)
    case = f"{deals} deals of {worse:.2f}, with {shares[covered.argmin()]:.2%} at {better:.2f}"
    return float(covered.min()), case


def exact_cases(sizes: Sequence[int]) -> Iterator[Case]:
    """Yield the exact coverage for each number of deals and each pair of results."""
    values = sorted({value for rotations in ROTATIONS for value in deal_results(rotations)})
    for deals, pair in itertools.product(sizes, itertools.combinations(values, 2)):
        yield two_result_coverage(deals, *pair)


def simulated_coverage(
    lineups: Sequence[Doubles], deals: int, repeats: int, separate: bool
) -> float:
    """Simulate the coverage, with `deals` for each line-up.

    `separate` takes the mean of the line-ups' rates, as the suite does.
    """
    rng, values = np.random.default_rng(deals), deal_results(len(lineups[0]) - 1)
    counts = np.stack([rng.multinomial(deals, each, repeats) for each in lineups], axis=1)
    means = counts @ values / deals
    variances = (counts * (values - means[..., None]) ** 2).sum(axis=2) / deals / (deals - 1)
    truth = float(np.mean([each @ values for each in lineups]))
    strata, tiled = np.arange(len(lineups)).repeat(len(values)), np.tile(values, len(lineups))

    @functools.cache
    def single_rate(mean: float, variance: float) -> Rate:
        return Sample(mean, variance, deals, deals).rate

    def rate(repeat: int) -> Rate:
        if len(lineups) == 1:
            return single_rate(means[repeat, 0], variances[repeat, 0])
        if separate:
            parts = zip(means[repeat].tolist(), variances[repeat].tolist(), strict=True)
            return mean_rate([Sample(*part, deals, deals) for part in parts])
        return Sample.from_deals(tiled, counts[repeat].ravel(), strata, 1).rate

    return float(np.mean([each.low <= truth <= each.high for each in map(rate, range(repeats))]))


def mixtures(rates: Sequence[float]) -> Iterator[tuple[Doubles, str]]:
    """Yield the results' probabilities for many shares of tied deals, each with a description."""
    for rotations, tied, whole in itertools.product(ROTATIONS, TIED, (True, False)):
        for rate in sorted({*rates, 1 / rotations}):
            if (probabilities := result_probabilities(rate, tied, rotations, whole)) is not None:
                case = f"{rotations} rotations, rate {rate:.1%}, {tied:.0%} tied"
                if whole:
                    case += ", the rest whole"
                yield probabilities, case


def one_lineup_cases(sizes: Sequence[int], rates: Sequence[float], repeats: int) -> Iterator[Case]:
    """Yield the simulated coverage against a single opponent."""
    for deals, (probabilities, case) in itertools.product(sizes, mixtures(rates)):
        yield simulated_coverage([probabilities], deals, repeats, False), f"{deals} deals, {case}"


def few_differ_cases(sizes: Sequence[int], repeats: int) -> Iterator[Case]:
    """Yield the coverage when all deals are tied but an expected three to five."""
    for deals, rotations, differ, won in itertools.product(sizes, ROTATIONS, (3, 4, 5), (0.5, 0.8)):
        probabilities = np.zeros(rotations + 1)
        probabilities[[0, 1, -1]] = (
            np.array([differ * (1 - won), deals - differ, differ * won]) / deals
        )
        case = f"{deals} deals, {rotations} rotations, {differ} differ, {won:.0%} of them won"
        yield simulated_coverage([probabilities], deals, repeats, False), case


def several_lineup_cases(sizes: Sequence[int], repeats: int, separate: bool) -> Iterator[Case]:
    """Yield the coverage against opponents that are far weaker, far stronger, copies, or mixed."""
    fields = {
        "weaker": [(0.999, 0.0), (0.99, 0.0)],
        "stronger": [(0.001, 0.0), (0.01, 0.0)],
        "copies": [(0.5, 0.99), (0.502, 0.99)],
        "mixed": [(0.999, 0.0), (0.9, 0.1), (0.6, 0.5), (0.5, 1.0), (0.1, 0.0)],
    }
    for deals, count, name, whole in itertools.product(sizes, (5, 15), fields, (True, False)):
        distributions = [result_probabilities(rate, tied, 2, whole) for rate, tied in fields[name]]
        lineups = [each for each in distributions * count if each is not None][:count]
        case = f"{deals} deals, {count} opponents, {name}"
        if whole:
            case += ", whole"
        yield simulated_coverage(lineups, deals // count, repeats, separate), case


def width_growth_cases(sizes: Sequence[int], rates: Sequence[float]) -> Iterator[Case]:
    """Yield how much wider the margin is than Wilson's for the measured variance alone.

    These are ordinary cases, in which at most half of the deals are tied by the cards.
    """
    for deals, rotations, tied, whole in itertools.product(sizes, ROTATIONS, TIED[:3], (0, 1)):
        for rate in rates:
            if (
                probabilities := result_probabilities(rate, tied, rotations, bool(whole))
            ) is not None:
                variance = float(probabilities @ (deal_results(rotations) - rate) ** 2) / (
                    deals - 1
                )
                pull = float(stdtrit(deals - 1, 0.975)) ** 2 * variance / (rate * (1 - rate))
                half = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
                plain = (half + pull * abs(rate - 0.5)) / (1 + pull)
                case = f"{deals} deals, {rotations} rotations, rate {rate:.0%}, {tied:.0%} tied"
                yield share_interval(rate, variance, deals).margin / plain - 1, case


def main() -> None:
    """Print the coverage and the growth, and exit with 1 if either misses its limit."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=10_000, help="for each simulated case")
    repeats, missed = parser.parse_args().repeats, False
    for name, coverages in {
        "Two results, exact": exact_cases(DEALS),
        "Any share tied": one_lineup_cases(DEALS, RATES, repeats),
        "Three to five differ": few_differ_cases(DEALS, repeats),
        "Several line-ups": several_lineup_cases(DEALS[::2], repeats, False),
        "Mean of rates": several_lineup_cases(DEALS[::2], repeats, True),
    }.items():
        cases = sorted(coverages)
        (least, case), median = cases[0], cases[len(cases) // 2][0]
        print(f"{name}: {len(cases)} cases, median {median:.1%}, least {least:.1%} ({case})")
        missed |= least < LEAST_COVERAGE
    for deals, edge in itertools.product(DEALS, (0.25, 0.1)):
        cases = sorted(
            width_growth_cases([deals], [rate for rate in RATES if edge <= rate <= 1 - edge])
        )
        (most, case), median = cases[-1], cases[len(cases) // 2][0]
        print(f"Growth, rates from {edge:.0%}: median {median:+.1%}, most {most:+.1%} ({case})")
        missed |= deals >= 1000 and most > MOST_GROWTH
    raise SystemExit(missed)


if __name__ == "__main__":
    main()
