# How `mutant balance --train` trains an agent for the rules under study. The command fills in the
# rules and the start. It plays mostly against itself, as it will in the study.
training:
  steps: 12_000_000
  opponents: {self: 12, past: 3, heuristic: 3, builder: 2}
  partners: self
  network: [256, 128]
  lanes: 4096
  minibatch: 4096
  learning_rate: 0.001
  entropy: 0.015
  final_entropy: 0.005
  gae_lambda: 0.8
  baselines: [builder, heuristic]
  evaluations: 4
