# Trains the weights with which `expert-v2` plays teams, from those of `expert-v1`.
# `make expert` runs this and the other recipes. docs/expert.md explains the choices.
training:
  learner: self-play
  start_from: expert-v1
  steps: 30_000_000
  tables: {2v2: 56, 2v1: 2, 3v2: 2, 3v3: 8, 4v4: 4, 6v6: 3, 2v2v2: 3, varied: 6, editions: 16}
  table_kind: teams
  short_games: 0.5
  # The league adds its exploiters to these, beginning with the package's exploiter for 2v2.
  opponents: {self: 10, past: 1, heuristic-v1: 6, expert-v1: 3, builder-v1: 1}
  lanes: 4096
  minibatch: 4096
  learning_rate: 0.0018
  # With large teams, a move's advantage is mostly noise, and more entropy wears good play away.
  entropy: 0.01
  final_entropy: 0.004
  stall_penalty: 1
  random_moves: 0.3
  optimizer: soap
  gamma: 0.997
  gae_lambda: 0.8
  averaging_window: 0.1
  baselines: []
  device: cpu
league:
  rounds: 6
  exploiter_ratio: 0.18
  exploiter_weight: 4
  pool: 4
  little_gain: 0
  games: 1000
  exploiter:
    tables: 2v2
    lanes: 1024
    minibatch: 2048
    optimizer: soap
    learning_rate: 0.002
    entropy: 0.02
    final_entropy: 0.005
    gamma: 0.997
    gae_lambda: 0.8
