game: mutants
rules:
  players: 2
  mutants_to_win: 1
seed: 0
tournament:
  agents:
  - builder-v1
  - raider-v1
  games: 4
referee:
  on_error: forfeit
  move_time: 10.0
  secret_deals: true
