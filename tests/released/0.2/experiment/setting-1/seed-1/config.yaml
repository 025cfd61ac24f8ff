game: mutants
rules: {}
seed: 1
training:
  learner: auto
  tables: null
  short_games: 0.0
  opening: null
  steps: 512
  max_minutes: null
  opponents:
    builder: 1
    raider: 1
    heuristic: 1
  partners: null
  start_from: null
  teacher: heuristic
  imitation_steps: 0
  network:
  - 4
  lanes: 32
  rollout_steps: 8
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
  snapshots: 10
  baselines:
  - builder
  evaluations: 1
  evaluation_games: 4
  device: cpu
  threads: 1
tournament:
  agents:
  - builder-v1
  games: 4
