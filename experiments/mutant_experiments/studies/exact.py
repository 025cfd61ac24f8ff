"""The public home of `exact_exploitability`. Its code is in `evaluation/`, for trainings to use."""

from mutant_experiments.evaluation.exploitability import ExactExploitability, exact_exploitability

__all__ = ["ExactExploitability", "exact_exploitability"]
