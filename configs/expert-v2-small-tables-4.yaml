# Makes the weights for three to five players harder to exploit with four. `make expert` starts it
# from the result of expert-v2-small-tables-3.yaml. Run alone, it goes on from the package's weights.
training:
  learner: self-play
  start_from: expert-v2
  steps: 165_000_000
  opening:
    # Mostly self-play with four players.
    - share: 0.88
      tables: {3p: 20, 4p: 65, 5p: 3, varied: 2, editions: 10}
      opponents: {self: 32, past: 1, heuristic-v1: 6, expert-v1: 2, builder-v1: 1}
      minibatch: 4096
      learning_rate: 0.0014
      entropy: 0.007
  # The main stage wins back the strength against `heuristic` that self-play costs.
  tables: {3p: 40, 4p: 44, 5p: 2, varied: 3, editions: 11}
  table_kind: small-tables
  # The league adds its exploiters to these, beginning with the package's one for four players.
  opponents: {self: 24, heuristic-v1: 13, expert-v1: 4, builder-v1: 1}
  lanes: 4096
  minibatch: 4096
  learning_rate: 0.0005
  entropy: 0.003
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
  exploiter_ratio: 0.04
  # These are too short to measure the agent. `benchmarks/expert.py exploited` does that.
  final_exploiter_ratio: 0.005
  exploiter_weight: 1
  little_gain: 0
  games: 1000
  exploiter:
    tables: 4p
    lanes: 1024
    minibatch: 2048
    optimizer: soap
    learning_rate: 0.0025
    entropy: 0.02
    final_entropy: 0.005
    gamma: 0.997
    gae_lambda: 0.8
