# The recipe of the shipped `ppo` for version 1 of Wasteland. It imitates `heuristic` in games that
# it plays itself, and then improves by PPO. See docs/wasteland.md#training.
game: wasteland-v1
training:
  learner: shared
  network: [32, 128]
  tables: {2p: 2, 4p: 1}
  steps: 3_000_000
  imitation_steps: 400_000
  opponents: self
  lanes: 96
  rollout_steps: 128
  minibatch: 1024
  epochs: 2
  learning_rate: 0.0004
  entropy: 0.003
  final_entropy: 0
  gamma: 0.95
  gae_lambda: 0.95
  shaping: 1
  baselines: [heuristic]
  evaluations: 5
  evaluation_games: 100
tournament:
  agents: [random, heuristic]
  games: 200
