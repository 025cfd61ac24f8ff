# NFSP on the miniature, whose rules are those of configs/rules/miniature.yaml.
# `mutant train examples/nfsp.yaml` trains one seed, and `mutant experiment` trains five.
rules:
  players: 2
  deck: {H: 2, G: 1, F: 2}
  walls_per_vat: 1
  starting_walls: 1
  starting_hand: 0
  mutants_to_win: 1
  max_rounds: 2
training:
  learner: nfsp.py
  steps: 4_000_000
  baselines: [random, heuristic]
tournament:
  agents: [random, heuristic]
  games: 20_000
