# Trains the shipped `expert`: one network for every table and every set of rules.
# docs/expert.md explains the choices.
training:
  learner: self-play
  steps: 70_000_000
  tables:
    {2p: 10, 3p: 6, 4p: 6, 2v2: 4, 5p: 1, 6p: 2, 8p: 1, 12p: 1, 16p: 1, 3v3: 1, varied: 17}
  # Where `ppo` has no weights, `heuristic` takes its place, as an opponent and as the teacher.
  opponents: {self: 4, past: 1, heuristic: 5, ppo: 8, builder: 1, raider: 1}
  teacher: ppo
  imitation_steps: 5_000_000
  network: [64, 192, 128]
  lanes: 4096
  minibatch: 1024
  learning_rate: 0.0008
  entropy: 0.01
  final_entropy: 0.002
  gamma: 0.997
  gae_lambda: 0.8
  baselines: [heuristic, ppo]
  evaluations: 7
  threads: 0
