# Trains the shipped `ppo` for two players, mostly against itself, which makes it hard to exploit.
rules:
  players: 2
training:
  steps: 180_000_000
  opponents: {self: 18, past: 4, heuristic: 4, builder: 2, raider: 1}
  imitation_steps: 1_000_000
  network: [256, 128]
  lanes: 4096
  minibatch: 4096
  entropy: 0.04
  final_entropy: 0.005
  gae_lambda: 0.8
  baselines: [builder, raider, heuristic]
  evaluation_games: 2000
