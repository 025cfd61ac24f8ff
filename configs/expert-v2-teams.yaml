# Trains the weights with which `expert-v2` plays teams, from those of `expert-v1`.
# `make expert` runs this and the other three recipes. docs/expert.md explains the choices.
training:
  learner: self-play
  start_from: expert-v1
  steps: 24_000_000
  tables: {2v2: 48, 2v1: 2, 3v2: 2, 3v3: 8, 4v4: 4, 6v6: 4, 2v2v2: 3, varied: 7, editions: 22}
  table_kind: teams
  short_games: 0.5
  # The league adds its exploiters to these.
  opponents: {self: 12, past: 1, heuristic-v1: 5, expert-v1: 6, builder-v1: 1}
  lanes: 4096
  minibatch: 4096
  learning_rate: 0.0012
  # With large teams, a move's advantage is mostly noise, and more entropy wears good play away.
  entropy: 0.008
  final_entropy: 0.003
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
  exploiter_ratio: 0.12
  little_gain: 0
  games: 2000
  exploiter:
    tables: 2v2
    lanes: 1024
    minibatch: 2048
    optimizer: soap
    learning_rate: 0.0015
    entropy: 0.02
    final_entropy: 0.005
    gamma: 0.997
    gae_lambda: 0.8
