"""Intervals, ratings and comparisons over seeds. These functions play no games and read no files.

- `intervals`: confidence intervals for win rates and counts, with the deal as the unit.
- `scores`: a tournament's outcomes, reduced to what the intervals need.
- `ratings`: Elo-scale ratings, and cycles of agents that beat each other.
- `rankings`: which of many estimates are shown to differ.
- `across_seeds`: statistics over training runs.
- `repeats`: how much of a result its deal decides.
- `few_games`: intervals and a permutation test for a handful of games.
"""
