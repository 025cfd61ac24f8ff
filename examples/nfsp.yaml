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
  steps: 1_500_000
  # Tuned for this game and budget. In longer games, a target_interval of 1 learns nothing.
  settings:
    anticipatory: 0.6
    learning_rate: 0.006
    minibatch: 512
    replay_capacity: 30_000
    target_interval: 1
  baselines: [builder-v1, heuristic-v1]
tournament:
  agents: [builder-v1, heuristic-v1]
  games: 4000
