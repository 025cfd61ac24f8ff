# Trains the shipped `ppo` for four players. Plain PPO learns nothing here, since a random learner
# never wins, so it starts by imitating `heuristic`.
rules:
  players: 4
training:
  steps: 36_000_000
  opponents: {self: 2, past: 1, heuristic: 5, builder: 3, raider: 1}
  imitation_steps: 5_000_000
  network: [256, 128]
  lanes: 4096
  learning_rate: 0.002
  entropy: 0.015
  final_entropy: 0.003
  gae_lambda: 0.8
  shaping: 0.3
  baselines: [builder, raider, heuristic]
  evaluation_games: 2000
