game: mutants
rules:
  players: 2
  teams: null
  deck:
  - 20
  - 20
  - 20
  hand_limit: 2
  starting_hand: 1
  mutants_to_win: 3
  walls_per_vat: 4
  max_pushes: null
  max_rounds: 500
  rotate_start: false
  finish_round: false
  tie_break: share
  make_uses_all_fev: false
  patch_saves_fev: true
  patch_stops_attacker: false
  draw_on_full_hand: false
  visibility: hidden
seed: 0
training:
  steps: 2048
  max_minutes: null
  opponents:
    past: 1
    builder-v1: 1
  partners: null
  start_from: null
  teacher: heuristic
  imitation_steps: 0
  network:
  - 8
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
  snapshots: 3
  baselines:
  - random-v1
  evaluations: 2
  evaluation_games: 10
  device: cpu
  threads: 1
tournament:
  agents:
  - random
  - builder
  - raider
  - heuristic
  games: 100000
