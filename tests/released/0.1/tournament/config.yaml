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
tournament:
  agents:
  - heuristic-v1
  - builder-v1
  games: 16
