# PPO for Wasteland, from nothing. A game takes hundreds of moves, so the lead in XP and chips
# gives the reward that the end is too far off to give.
game: wasteland
training:
  steps: 600_000
  max_minutes: 28
  opponents: random
  lanes: 64
  rollout_steps: 128
  minibatch: 512
  epochs: 2
  learning_rate: 0.001
  entropy: 0.02
  final_entropy: 0.005
  gamma: 0.98
  shaping: 20
  baselines: [random]
  evaluations: 3
  evaluation_games: 40
tournament:
  agents: [random, heuristic]
  games: 600
