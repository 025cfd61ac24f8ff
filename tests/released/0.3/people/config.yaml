played_games: 27cf6e18de591d7b
agents:
- heuristic-v1
games: 20
seed: 0
