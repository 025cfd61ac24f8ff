# What `mutant train --game GAME` runs for a game from outside: PPO in self-play, from nothing.
# The falling entropy and the KL term keep it from circling in a game of bluffs.
training:
  learner: self-play
  steps: 3_000_000
  max_minutes: 10
  opponents: self
  lanes: 512
  rollout_steps: 8
  minibatch: 1024
  entropy: 0.2
  final_entropy: 0.01
  entropy_decay: geometric
  kl_to_average: 1
  average_rate: 0.04
  evaluations: 5
tournament:
  games: 4000
