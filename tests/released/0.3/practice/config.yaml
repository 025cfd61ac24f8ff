game: mutants
rules:
  mutants_to_win: 1
  walls_per_vat: 1
  max_rounds: 6
seed: 0
training:
  learner: self-play
  settings: {}
  architecture: flat
  tables: null
  short_games: 0.0
  opening: null
  steps: 1024
  max_minutes: 8.0
  opponents:
    self: 30
  partners: null
  seating: mixed
  start_from: null
  teacher: heuristic
  imitation_steps: 0
  network:
  - 2
  lanes: 64
  rollout_steps: 8
  minibatch: 256
  epochs: 1
  learning_rate: 0.002
  entropy: 0.6
  final_entropy: 0.02
  entropy_decay: geometric
  kl_to_old: 0.0
  kl_to_average: 1.0
  average_rate: 0.04
  averaging_window: 0.15
  central_critic: false
  gamma: 1.0
  gae_lambda: 0.9
  clip_range: 0.2
  shaping: 0.0
  stall_penalty: 0.0
  snapshots: 10
  baselines: []
  evaluations: 10
  evaluation_games: 1000
  device: cpu
  threads: 1
  precision: auto
tournament:
  agents:
  - random
  - builder
  - raider
  - heuristic
  games: 100000
league:
  rounds: 1
  exploiter_ratio: 0.5
  exploiter:
    entropy: 0.1
    entropy_decay: geometric
    final_entropy: 0.002
    lanes: 32
    minibatch: 256
    rollout_steps: 8
  exploiter_weight: 1
  pool: 3
  little_gain: 0.0
  games: 20
