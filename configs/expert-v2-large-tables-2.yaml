# Trains the weights for six or more players further, mostly by self-play. `make expert` starts it
# from the result of expert-v2-large-tables.yaml. Run alone, it goes on from the package's weights.
training:
  learner: self-play
  start_from: expert-v2
  steps: 54_000_000
  tables: {6p: 54, 7p: 4, 8p: 22, 12p: 2, 16p: 2, varied: 4, editions: 12}
  table_kind: large-tables
  # The league adds its exploiters to these.
  opponents: {self: 26, past: 1, heuristic-v1: 11, expert-v1: 3, builder-v1: 1}
  lanes: 4096
  minibatch: 4096
  learning_rate: 0.0018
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
  exploiter_ratio: 0.03
  # These are too short to measure the agent. `benchmarks/expert.py exploited` does that.
  final_exploiter_ratio: 0.005
  exploiter_weight: 1
  little_gain: 0
  games: 1000
  exploiter:
    tables: 6p
    lanes: 1024
    minibatch: 2048
    optimizer: soap
    learning_rate: 0.0015
    entropy: 0.02
    final_entropy: 0.005
    gamma: 0.997
    gae_lambda: 0.8
