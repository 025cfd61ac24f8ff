# How `mutant balance --train` adapts `expert` to the rules under study. The command fills in the
# rules. A run that starts from `expert` plays mostly against itself, as it will in the study.
training:
  start_from: expert-v1
  steps: 3_000_000
  baselines: [heuristic]
  evaluations: 2
  evaluation_games: 500
