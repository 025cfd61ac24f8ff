# How a new network practises a game that has no `expert`. The command fills in the game and its
# rules. The falling entropy and the KL term are those with which miniature.yaml nears equilibrium.
training:
  learner: self-play
  architecture: flat
  # A game in plain Python makes about a million moves a minute.
  steps: 3_000_000
  max_minutes: 8
  # The league adds its exploiters to these.
  opponents: {self: 30}
  stall_penalty: 0
  network: [128, 128]
  lanes: 512
  rollout_steps: 8
  minibatch: 1024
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
  exploiter:
    lanes: 512
    rollout_steps: 8
    minibatch: 1024
    entropy: 0.1
    final_entropy: 0.002
    entropy_decay: geometric
