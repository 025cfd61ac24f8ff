# Trains the shipped `ppo` for two teams of two. Games between good teams are long fights over
# walls, so the learner gets a discount and a reward for its lead, which falls to nothing.
rules:
  teams: 2v2
training:
  steps: 30_000_000
  # Games against builders are short, so they need more weight to fill as many steps.
  opponents: {self: 1, past: 1, heuristic: 3, builder: 10, raider: 2}
  partners: {self: 8, past: 1, heuristic: 1}
  imitation_steps: 3_000_000
  network: [256, 128]
  lanes: 4096
  learning_rate: 0.0015
  entropy: 0.015
  final_entropy: 0.003
  gamma: 0.997
  gae_lambda: 0.8
  shaping: 2
  baselines: [builder, raider, heuristic]
  evaluations: 6
  evaluation_games: 400
