"""Statistics of played games: fairness, length, roles and pace."""
