game: mutants
rules:
  players: 3
  max_rounds: 6
