# How `expert` practises a set of rules of the card game, for `mutant practise`, `balance` and
# `explain`. The command fills in the rules. docs/practice.md explains the league.
training:
  learner: self-play
  start_from: expert-v2
  steps: 5_250_000
  max_minutes: 10
  # The league adds its exploiters to these.
  opponents: {self: 8, past: 1, expert-v2: 1, heuristic-v1: 1}
  # A penalty would move the equilibrium, and hide rules under which good play stalls.
  stall_penalty: 0
  random_moves: 0.3
  lanes: 1024
  minibatch: 2048
  optimizer: soap
  learning_rate: 0.0012
  entropy: 0.02
  final_entropy: 0.005
  gamma: 0.997
  gae_lambda: 0.8
  averaging_window: 0.1
  baselines: []
  device: cpu
league:
  rounds: 3
  # With four players, an exploiter then takes about as long as the agent beside it.
  exploiter_ratio: 0.45
  final_exploiter_ratio: 0.6
  exploiter:
    lanes: 1024
    minibatch: 2048
    optimizer: soap
    learning_rate: 0.0025
    entropy: 0.02
    final_entropy: 0.005
    gamma: 0.997
    gae_lambda: 0.8
