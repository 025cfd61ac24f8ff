"""Statistics of played games: fairness, length, roles and pace. Nothing here plays a game."""
