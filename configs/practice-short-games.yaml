# How a new network practises rules of the card game that end within a few turns, such as the
# miniature. Bluffs decide such games, and the low entropy of practice.yaml circles their
# equilibrium. So this learns as miniature.yaml does, which long games have no time for.
training:
  learner: self-play
  architecture: flat
  steps: 12_000_000
  max_minutes: 10
  # The league adds its exploiters to these.
  opponents: {self: 60}
  stall_penalty: 0
  network: [64, 64]
  lanes: 1024
  rollout_steps: 8
  entropy: 0.6
  final_entropy: 0.02
  entropy_decay: geometric
  kl_to_average: 1
  average_rate: 0.04
  averaging_window: 0.15
  baselines: []
  device: cpu
league:
  rounds: 3
  exploiter_ratio: 0.3
  exploiter_weight: 1
  little_gain: 0
  games: 40_000
  exploiter:
    lanes: 1024
    rollout_steps: 8
    minibatch: 1024
    learning_rate: 0.0012
    entropy: 0.2
    final_entropy: 0.002
    entropy_decay: geometric
