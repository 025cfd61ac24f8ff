# Trains the weights with which `expert-v2` plays six or more players, from those of `expert-v1`.
# `make expert` runs this and the other recipes. docs/expert.md explains the choices.
training:
  learner: self-play
  start_from: expert-v1
  steps: 18_000_000
  tables: {6p: 42, 7p: 5, 8p: 22, 12p: 4, 16p: 3, varied: 6, editions: 18}
  table_kind: large-tables
  # The league adds its exploiters to these.
  opponents: {self: 10, past: 1, heuristic-v1: 8, expert-v1: 6, builder-v1: 1}
  lanes: 4096
  minibatch: 4096
  learning_rate: 0.0012
  # With many players, a move's advantage is mostly noise, and more entropy wears good play away.
  entropy: 0.008
  final_entropy: 0.002
  stall_penalty: 1
  random_moves: 0.3
  optimizer: soap
  gamma: 0.997
  gae_lambda: 0.8
  averaging_window: 0.1
  baselines: []
  device: cpu
league:
  rounds: 3
  exploiter_ratio: 0.1
  little_gain: 0
  games: 2000
  exploiter:
    tables: {6p: 2, 8p: 1}
    lanes: 1024
    minibatch: 2048
    optimizer: soap
    learning_rate: 0.0015
    entropy: 0.02
    final_entropy: 0.005
    gamma: 0.997
    gae_lambda: 0.8
