# Trains the shipped `expert`: one network for every table and every set of rules.
training:
  learner: self-play
  steps: 150_000_000
  tables: {2p: 10, 3p: 7, 4p: 7, 2v2: 4, 5p: 1, 6p: 1, 8p: 1, 12p: 1, 3v3: 1, varied: 15}
  opponents: {self: 7, heuristic: 4, ppo: 6, builder: 1, raider: 1, past: 1}
  teacher: ppo
  imitation_steps: 5_000_000
  network: [64, 192, 128]
  lanes: 4096
  minibatch: 1024
  learning_rate: 0.0015
  entropy: 0.02
  final_entropy: 0.005
  gamma: 0.999
  gae_lambda: 0.8
  threads: 0
  baselines: [heuristic, ppo]
