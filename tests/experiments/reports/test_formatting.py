"""Numbers as reports write them."""

import pytest

from mutant_experiments.reports.formatting import percent_text
from mutant_experiments.stats.intervals import Estimate


@pytest.mark.parametrize(
    ("figures", "sign", "text"),
    [
        ((0.617, 0.610, 0.6239), "", "61.7 ±0.7"),
        ((0.085, 0.0846, 0.0854), "", "8.5 ±0.1"),
        ((1, 0.012, 1), "", "100.0 (1.2 to 100.0)"),
        ((0.025, 0.011, 0.057), "", "2.5 (1.1 to 5.7)"),
        ((0.55, 0.06, 0.96), "", "55.0 (6.0 to 96.0)"),
        ((-0.0001, -0.02, 0.0199), "+z", "+0.0 ±2.0"),
        ((0.057, 0.001, 0.117), "+z", "+5.7 (+0.1 to +11.7)"),
        ((-0.057, -0.117, -0.001), "+z", "-5.7 (-11.7 to -0.1)"),
        ((0.5, 0.39, 0.5), "+z", "+50.0 (+39.0 to +50.0)"),
    ],
)
def test_a_margin_is_shown_only_where_it_describes_both_ends(figures, sign, text):
    assert percent_text(Estimate(*figures), sign) == text
