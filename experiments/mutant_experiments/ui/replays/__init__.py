"""Saved games, behind `mutant replay`."""
