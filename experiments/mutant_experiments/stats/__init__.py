"""Intervals, ratings and comparisons over seeds: arrays in, numbers out."""
