# The budget and the evaluation of the baseline results for the miniature.
# docs/baseline-results.md has the results. To measure a learner of your own in the same way:
#
#     mutant experiment baselines-miniature --with learner=mine.py --out runs/mine
#     mutant compare runs/mine
rules:
  players: 2
  deck: {H: 2, G: 1, F: 2}
  walls_per_vat: 1
  starting_walls: 1
  starting_hand: 0
  mutants_to_win: 1
  max_rounds: 2
training:
  learner: self-play
  architecture: flat
  opponents: self
  steps: 1_500_000
  network: [64, 64]
  lanes: 1024
  rollout_steps: 4
  minibatch: 1024
  baselines: [builder-v1, heuristic-v1]
  evaluations: 15
  evaluation_games: 500
tournament:
  agents: [builder-v1, heuristic-v1]
  games: 4000
