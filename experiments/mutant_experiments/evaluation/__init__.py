"""Evaluating agents: schedules of games, tournaments, the benchmark suites and datasets."""
