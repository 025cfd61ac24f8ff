game: mutants
name: ''
rules:
  players: 2
  mutants_to_win: 1
  max_rounds: 12
sweep: {}
variants: {}
targets: {}
may_change: null
baseline: null
seed: 0
explain:
  games: 20
  seed: 0
  agent: expert-v1
