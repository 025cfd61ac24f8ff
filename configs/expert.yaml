# Trains the shipped `expert-v1`: one network for every table and every set of rules.
# docs/expert.md explains the choices.
training:
  learner: self-play
  steps: 530_000_000
  opening:
    # Mostly small tables, where wins teach soonest.
    - share: 0.1321
      tables:
        {2p: 10, 3p: 6, 4p: 6, 2v2: 4, 5p: 1, 6p: 2, 8p: 1, 12p: 1, 16p: 1, 3v3: 1, varied: 17}
      opponents: {self: 4, past: 1, heuristic: 5, ppo: 8, builder: 1, raider: 1}
      short_games: 0
      minibatch: 1024
      learning_rate: 0.0008
      entropy: 0.01
      gamma: 0.997
    # More games of two, and large teams.
    - share: 0.1321
      tables:
        {2p: 25, 3p: 7, 4p: 5, 2v2: 3, 5p: 2, 6p: 3, 8p: 2, 12p: 1, 16p: 1,
         2v1: 1, 3v2: 2, 3v3: 2, 4v4: 2, 6v6: 2, 2v2v2: 1, varied: 24}
      opponents: {self: 4, past: 1, heuristic: 5, ppo: 11, builder: 1, raider: 1}
      short_games: 0.75
      minibatch: 2048
      learning_rate: 0.0008
      entropy: 0.006
    # More drawn rules.
    - share: 0.3019
      tables:
        {2p: 30, 3p: 5, 4p: 4, 2v2: 2, 5p: 3, 6p: 5, 8p: 2, 12p: 1, 16p: 1,
         2v1: 1, 3v2: 1, 3v3: 1, 4v4: 1, 6v6: 1, 2v2v2: 1, varied: 48}
      opponents: {self: 4, past: 1, heuristic: 4, ppo: 14, builder: 1, raider: 1}
      minibatch: 2048
      learning_rate: 0.0006
      entropy: 0.006
    # Twice the self-play.
    - share: 0.3773
      tables:
        {2p: 22, 3p: 4, 4p: 4, 2v2: 1, 5p: 4, 6p: 5, 8p: 4, 12p: 1, 16p: 1,
         2v1: 1, 3v2: 1, 3v3: 1, 4v4: 1, 6v6: 2, 2v2v2: 1, varied: 60}
      opponents: {self: 11, past: 1, heuristic: 2, ppo: 13, builder: 1}
      learning_rate: 0.0008
      entropy: 0.008
  # The last stage is short and gentle, and returns to the tables that people play most.
  tables:
    {2p: 36, 3p: 18, 4p: 6, 2v2: 1, 5p: 6, 6p: 5, 8p: 4, 12p: 1, 16p: 1,
     2v1: 1, 3v2: 1, 3v3: 1, 4v4: 2, 6v6: 2, 2v2v2: 1, varied: 48}
  short_games: 0.5
  # Where `ppo` has no weights, `heuristic` takes its place, as an opponent and as the teacher.
  opponents: {self: 9, past: 1, heuristic: 3, ppo: 14, builder: 1}
  teacher: ppo
  imitation_steps: 5_000_000
  network: [64, 192, 128]
  lanes: 8192
  minibatch: 4096
  learning_rate: 0.0004
  entropy: 0.003
  final_entropy: 0.002
  gamma: 0.996
  gae_lambda: 0.8
  baselines: [heuristic, ppo]
  evaluations: 10
  threads: 0
