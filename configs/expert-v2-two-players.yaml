# Trains the weights with which `expert-v2` plays two players, from those of `expert-v1`.
# `make expert` runs this and the other recipes. docs/expert.md explains the choices.
training:
  learner: self-play
  start_from: expert-v1
  steps: 24_000_000
  tables: {2p: 60, varied: 8, editions: 32}
  table_kind: two-players
  # The league adds its exploiters to these. Where `ppo` has no weights, `heuristic` takes its place.
  opponents: {self: 12, past: 1, heuristic-v1: 3, expert-v1: 7, builder-v1: 1, ppo-v1: 1}
  lanes: 4096
  minibatch: 4096
  learning_rate: 0.0012
  entropy: 0.02
  final_entropy: 0.006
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
    tables: 2p
    lanes: 1024
    minibatch: 2048
    optimizer: soap
    learning_rate: 0.0012
    entropy: 0.02
    final_entropy: 0.005
    gamma: 0.997
    gae_lambda: 0.8
