"""Balance studies: who has the advantage when equal players meet, and which rules remove it.

A study puts one agent in every seat and measures each side's win rate against a fair share. It does
so for each skill level, from `random` to `expert`, and for each variant of the rules.
docs/balance.md is the manual. To read the code, start at `command.balance`, which goes through
these steps:

1. `options` checks the arguments, and reads the designer's rule file.
2. `running` makes a `Condition` for each variant and skill level. `StudyRunner` sets their sample
sizes, plays their games on the workers, and stores them so that a run can resume. A `PracticePlan`
says which rules get a further level, whose agent has practised them.
3. `metrics` turns the games' outcomes into estimates with confidence intervals. A `LevelResult`
holds those of one condition.
4. `analysis` gathers each variant's levels in a `Finding`, which has the verdict, and checks it
against the designer's targets. `VariantEvaluator` drives steps 2 to 4.
5. `report` turns the findings into sentences, tables and plots.
6. `results.Study` is what the caller gets. It saves the report, the CSV files and the JSON.

With `--fix`, the package `fix` runs a beam search over house rules. It repeats steps 2 to 4 for
each candidate on training deals, and confirms the best on evaluation deals.

The unit of every interval is the game, and an interval for a win rate is Wilson's (see
`mutant_experiments.stats.intervals`). Bonferroni's correction makes the intervals of all sides hold
together. A "point" is one win in 100 games. A side is "shown" to be ahead if its interval excludes
the fair share, which is a test at the 5% level. Two skill levels are "shown" to differ only if a
side's intervals do not overlap, which is much stricter for a single comparison. Nothing else
corrects for the many pairs of levels that are compared.

These words recur:

- A *switch* is one setting of the rules, such as `finish_round`. A *variant* is a named set of
  rules, and a *house rule* is one small change of switches that a fix may try.
- The *baseline rules* are what a variant is compared with: the rule file's `baseline`, or else the
  printed rules, or in a fix the unchanged ones. The module `baselines` holds built-in agents.
- A *deal* is the seed of one game's cards. Training deals and evaluation deals never overlap.
- A *table* is a number of players and their teams. A *side* is a team or a lone player, and its
  *fair share* of the wins is 1 / sides. "A table of X" has the agent X in all the other seats.
- A *rotation* is the same table with another seat starting. Only uneven teams play more than one.
  games.csv numbers them in its column `seating`.
- A *figure* is one quantity that a study estimates. `config/figures.py` has the table of them all.
- A *target* is a designer's limit on a figure. The *target levels* are the skill levels at which
  the targets must be met.
- A level is *conclusive* if it has enough finished games to judge by. A variant's *verdict* comes
  from its strongest such level. It is "unfair", "not shown" (no significant bias) or "none".
"""
