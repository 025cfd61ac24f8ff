"""`mutant explain`: what each mechanic is worth, how strong players play, and how much is luck.

docs/explain.md is the manual. To read the code, start at `command.explain`, which goes through
these steps:

1. `games` plays all the games, with a balance study's runner.
2. `analysis` turns them into estimates with confidence intervals.
3. `report`, `effect_report` and `habit_report` turn those into sentences, tables and plots.
4. `results.Explanation` is what the caller gets. It saves the report, the CSV files and the JSON.

Each experiment has a module that defines it: `rulings` (paired games with one switch flipped),
`effects` (paired games without one effect), `habits` (counts over decisions) and `skill_steps`
(each level against the one below). A balance study can aim at the other two, so they are in its
package `running`: `mechanics` (ablations of one kind of move) and `replayed_deals` (luck).

The package `people` is the other form of the command, which takes a folder of played games.
"""
