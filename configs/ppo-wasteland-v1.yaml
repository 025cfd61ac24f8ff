# The shared network for version 1 of Wasteland. It imitates `heuristic` in games that it plays
# itself, and then improves by PPO. docs/wasteland-training.md says how far this run gets.
game: wasteland-v1
training:
  learner: shared
  network: [32, 96]
  steps: 131_072
  imitation_steps: 106_496
  opponents: heuristic
  lanes: 64
  rollout_steps: 32
  minibatch: 256
  epochs: 4
  learning_rate: 0.005
  entropy: 0.001
  gamma: 0.995
  gae_lambda: 0.95
  shaping: 2
  baselines: [heuristic]
  evaluations: 1
  evaluation_games: 20
tournament:
  agents: [random, heuristic]
  games: 200
