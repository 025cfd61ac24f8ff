# `make benchmark`: PPO from nothing, in a few minutes on two cores, and then a tournament.
# docs/configs.md explains every key.
rules:
  players: 2
seed: 0
training:
  steps: 20_000_000
  max_minutes: 4.5
  opponents: {random: 1, builder: 4, raider: 2, heuristic: 2}
  entropy: 0.02
  final_entropy: 0.003
tournament:
  agents: [random, builder, raider, heuristic]
  games: 100_000
