# The budget and the evaluation of the baseline results for the printed game for two.
# docs/baseline-results.md has the results. To measure a learner of your own in the same way:
#
#     mutant experiment baselines-printed --with learner=mine.py --out runs/mine
#     mutant compare runs/mine
rules: {players: 2}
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
