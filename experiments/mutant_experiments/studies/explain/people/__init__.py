"""`mutant explain FOLDER`: the games that people played, beside the same tables played by an agent.

docs/explain.md is the manual. To read the code, start at `command.explain_played`:

1. `played` picks the games to use, and says which of their decisions were a person's.
2. `matches` has an agent play each of those tables many times, in the people's seats.
3. `counting` counts the people's games and the agent's with the same code, and lists the figures.
4. `analysis` estimates each figure, and tests it with `stats.few_games`.
5. `report` and `results` put that into words, tables and JSON.
"""
