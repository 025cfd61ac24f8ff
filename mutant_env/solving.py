"""Solving small rules of the card game exactly. It needs no extra."""

from mutant_env.mutants.extensive.solving import Solution, best_rewards, best_win_rates, solve
from mutant_env.mutants.extensive.tree import whole_tree

__all__ = ["Solution", "best_rewards", "best_win_rates", "solve", "whole_tree"]
