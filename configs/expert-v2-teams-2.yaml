# Trains the weights for teams further, mostly by self-play. `make expert` starts it from the result
# of expert-v2-teams.yaml. Run alone, it goes on from the package's weights.
training:
  learner: self-play
  start_from: expert-v2
  steps: 90_000_000
  tables: {2v2: 68, 2v1: 1, 3v2: 1, 3v3: 6, 4v4: 3, 6v6: 3, 2v2v2: 2, varied: 4, editions: 12}
  table_kind: teams
  short_games: 0.5
  # The league adds its exploiters to these, beginning with the package's exploiter for 2v2.
  opponents: {self: 30, past: 2, heuristic-v1: 5, expert-v1: 2, builder-v1: 1}
  lanes: 4096
  minibatch: 4096
  learning_rate: 0.002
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
  rounds: 3
  exploiter_ratio: 0.04
  # These are too short to measure the agent. `benchmarks/expert.py exploited` does that.
  final_exploiter_ratio: 0.005
  exploiter_weight: 2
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
