# Trains the weights with which `expert-v2` plays three to five players, from those of `expert-v1`.
# `make expert` runs this and the other recipes. docs/expert.md explains the choices.
training:
  learner: self-play
  start_from: expert-v1
  steps: 64_000_000
  opening:
    # Only a high learning rate takes it away from the play of `expert-v1` with four players.
    - share: 0.375
      tables: {3p: 16, 4p: 48, 5p: 8, varied: 6, editions: 22}
      minibatch: 4096
      learning_rate: 0.003
      entropy: 0.012
  tables: {3p: 24, 4p: 38, 5p: 8, varied: 6, editions: 24}
  table_kind: small-tables
  # The league adds its exploiters to these. Where `ppo` has no weights, `heuristic` takes its place.
  opponents: {self: 12, past: 1, heuristic-v1: 6, expert-v1: 3, builder-v1: 1, ppo-v1: 1}
  lanes: 4096
  minibatch: 8192
  learning_rate: 0.0012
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
  rounds: 8
  exploiter_ratio: 0.22
  little_gain: 0
  games: 2000
  exploiter:
    tables: {3p: 1, 4p: 4}
    lanes: 1024
    minibatch: 2048
    optimizer: soap
    learning_rate: 0.0025
    entropy: 0.02
    final_entropy: 0.005
    gamma: 0.997
    gae_lambda: 0.8
