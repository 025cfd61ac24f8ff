# A reference for the teammate track of suite-v2, and no entry in it: this agent trains with the
# held-out teammates, which the suite forbids. docs/results.md has its figures.
#
#   mutant train benchmarks/teammate_specialist.yaml --out runs/specialist
#   mutant benchmark --agent runs/specialist --suite suite-v2 --table teammate
rules: {teams: 2v2}
training:
  start_from: ppo-v1
  network: [256, 128]
  steps: 5_000_000
  opponents: {expert-v1: 1, heuristic-v1: 3}
  partners: {wildcard-v1: 1, loner-v1: 1}
  lanes: 1024
  learning_rate: 0.0007
  entropy: 0.01
  final_entropy: 0.003
  gamma: 0.997
  gae_lambda: 0.8
  shaping: 2
  baselines: [heuristic-v1]
  evaluations: 1
  evaluation_games: 20
