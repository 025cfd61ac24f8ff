# Trains the weights for two players further, mostly by self-play. `make expert` starts it from the
# result of expert-v2-two-players.yaml. Run alone, it goes on from the package's weights.
training:
  learner: self-play
  start_from: expert-v2
  steps: 200_000_000
  tables: {2p: 74, varied: 5, editions: 21}
  table_kind: two-players
  # The league adds its exploiters to these. Where `ppo` has no weights, `heuristic` takes its place.
  opponents: {self: 30, past: 2, heuristic-v1: 4, expert-v1: 4, builder-v1: 1, ppo-v1: 1}
  lanes: 4096
  minibatch: 4096
  learning_rate: 0.0016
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
  exploiter_ratio: 0.04
  # These are too short to measure the agent. `benchmarks/expert.py exploited` does that.
  final_exploiter_ratio: 0.005
  exploiter_weight: 1
  little_gain: 0
  games: 1000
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
