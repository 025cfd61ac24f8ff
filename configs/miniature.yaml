# Learns the miniature, whose rules are in rules/miniature.yaml, by regularised self-play.
# docs/training.md explains the settings, and gives the exploitability that they reach.
rules:
  players: 2
  deck: {H: 2, G: 1, F: 2}
  walls_per_vat: 1
  starting_walls: 1
  starting_hand: 0
  mutants_to_win: 1
  max_rounds: 2
training:
  learner: self-play
  architecture: flat
  opponents: self
  steps: 9_000_000
  network: [64, 64]
  lanes: 1024
  rollout_steps: 8
  entropy: 0.6
  final_entropy: 0.02
  entropy_decay: geometric
  kl_to_average: 1
  average_rate: 0.04
  averaging_window: 0.15
  baselines: [random, heuristic]
