# An experiment to start from: `mutant experiment entropy` trains 15 small agents and compares them.
rules:
  players: 2
training:
  steps: 2_000_000
  lanes: 1024
  minibatch: 1024
  opponents: builder
  baselines: [builder, raider]
experiment:
  seeds: 5
  # Every combination is one setting. A key may also be a switch, as in `players: [2, 3]`.
  grid:
    entropy: [0.002, 0.02, 0.2]
# Each trained agent is scored against these, on fresh deals.
tournament:
  agents: [builder, raider, heuristic]
  games: 6000
