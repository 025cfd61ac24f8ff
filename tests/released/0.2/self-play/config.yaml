game: mutants
rules:
  max_rounds: 30
seed: 0
training:
  learner: self-play
  tables: null
  short_games: 0.0
  opening: null
  steps: 3000
  max_minutes: null
  opponents:
    self: 1
  partners: null
  start_from: null
  teacher: heuristic
  imitation_steps: 0
  network:
  - 4
  - 8
  - 4
  lanes: 256
  rollout_steps: 2
  minibatch: 256
  epochs: 1
  learning_rate: 0.002
  entropy: 0.02
  final_entropy: null
  gamma: 1.0
  gae_lambda: 0.9
  clip_range: 0.2
  shaping: 0.0
  stall_penalty: 1.0
  snapshots: 1
  baselines: []
  evaluations: 1
  evaluation_games: 1000
  device: cpu
  threads: 1
tournament:
  agents:
  - random
  - builder
  - raider
  - heuristic
  games: 100000
