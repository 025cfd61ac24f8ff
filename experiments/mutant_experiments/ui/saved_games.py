"""Saved games, under the name by which parts of `ui/` import them."""

from mutant_experiments.runs.saved_games import PERSON, Replay

__all__ = ["PERSON", "Replay"]
