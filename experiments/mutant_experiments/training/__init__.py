"""The trainer and its learners. No other part of `mutant_experiments` imports torch."""
