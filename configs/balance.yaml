# How the card game is practised if --with asks for a flat network in place of `expert`'s.
# The command fills in the rules and the start. The agent plays mostly against itself.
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
