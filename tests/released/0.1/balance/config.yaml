game: mutants
name: ''
rules:
  max_rounds: 500
sweep: {}
variants: {}
seed: 0
balance:
  games: 8
  precision: null
  search-games: null
  train-seeds: null
  tolerance: null
  seed: 0
  most-changes: null
  agents: []
  fix: false
  training: {}
