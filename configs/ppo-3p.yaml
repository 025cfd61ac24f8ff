# Trains the shipped `ppo` for three players. A random learner seldom wins,
# so it starts by imitating `heuristic`. With a lower stall_penalty, three copies of it often stall.
rules:
  players: 3
training:
  steps: 30_000_000
  opponents: {self: 4, past: 1, heuristic: 6, builder: 3, raider: 1}
  imitation_steps: 4_000_000
  network: [256, 128]
  lanes: 4096
  learning_rate: 0.002
  entropy: 0.015
  final_entropy: 0.003
  gae_lambda: 0.8
  shaping: 0.3
  stall_penalty: 2
  baselines: [builder, raider, heuristic]
  evaluation_games: 2000
