# Trains the weights with which `expert-v2` plays any table at which the switch `beats` is changed,
# from those of `expert-v1`. `make expert` runs this and the other recipes. docs/expert.md explains
# the choices.
training:
  learner: self-play
  start_from: expert-v1
  steps: 30_000_000
  tables: {varied: 2, editions: 1}
  table_kind: changed-beats
  short_games: 0.5
  # The league adds its exploiters to these.
  opponents: {self: 9, past: 1, heuristic-v1: 14}
  lanes: 4096
  minibatch: 4096
  learning_rate: 0.002
  entropy: 0.015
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
  rounds: 3
  exploiter_ratio: 0.05
  exploiter_weight: 1
  little_gain: 0
  games: 2000
  exploiter:
    lanes: 1024
    minibatch: 2048
    optimizer: soap
    learning_rate: 0.0015
    entropy: 0.02
    final_entropy: 0.005
    gamma: 0.997
    gae_lambda: 0.8
