# Wins back the strength against `heuristic` with three players, which the long self-play costs.
# `make expert` starts it from the result of expert-v2-small-tables-2.yaml. Run alone, it goes on
# from the package's weights.
training:
  learner: self-play
  start_from: expert-v2
  steps: 24_000_000
  tables: {3p: 50, 4p: 32, 5p: 2, varied: 4, editions: 12}
  table_kind: small-tables
  # The league adds the package's exploiter for four players to these.
  opponents: {self: 18, heuristic-v1: 15, expert-v1: 6, builder-v1: 1}
  lanes: 4096
  minibatch: 4096
  learning_rate: 0.0008
  entropy: 0.005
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
  rounds: 1
  # These are too short to measure the agent. `benchmarks/expert.py exploited` does that.
  exploiter_ratio: 0.001
  exploiter_weight: 1
  little_gain: 0
  games: 200
  exploiter: {tables: 3p, lanes: 1024}
