# Can a table of eight be made more than a race? docs/findings.md has the result.
name: The long game for eight
players: 8
mutants_to_win: 5
finish_round: true
tie_break: play_on
targets:
  fairness: at most 4 points
  push_worth: at least 3 points
  length: at most 30
