# A short fine-tuning of `expert` for one set of rules: `mutant train adapt --set KEY=VALUE`.
# A run that starts from `expert` plays mostly against itself.
training:
  start_from: expert-v2
  optimizer: soap
  steps: 3_000_000
  baselines: [heuristic]
  evaluations: 2
  evaluation_games: 500
