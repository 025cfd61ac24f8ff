# Trains the shipped `expert-v2`: `expert-v1` goes on in a league, over tables, rules and editions.
# Run it with `mutant practise expert-v2`. docs/expert.md explains the choices.
training:
  learner: self-play
  start_from: expert-v1
  steps: 160_000_000
  opening:
    # The network learns to use its further inputs, at every kind of table.
    - share: 0.25
      tables:
        {2p: 12, 3p: 11, 4p: 16, 5p: 5, 6p: 8, 7p: 1, 8p: 5, 12p: 1, 16p: 1,
         2v2: 7, 2v1: 1, 3v2: 1, 3v3: 1, 4v4: 1, 6v6: 1, 2v2v2: 1, varied: 12, editions: 28}
      minibatch: 4096
      learning_rate: 0.0015
      entropy: 0.02
    # Only a high learning rate takes it away from the play of `expert-v1` with four players.
    - share: 0.25
      tables: {2p: 6, 3p: 14, 4p: 32, 5p: 5, 6p: 7, 8p: 2, 2v2: 10, 3v3: 1, varied: 4, editions: 20}
      minibatch: 4096
      learning_rate: 0.0035
      entropy: 0.015
  # Where one move matters little, only large minibatches and small steps get through the noise.
  tables:
    {2p: 28, 3p: 28, 4p: 36, 5p: 10, 6p: 18, 7p: 2, 8p: 10, 12p: 1, 16p: 1,
     2v2: 16, 2v1: 1, 3v2: 1, 3v3: 2, 4v4: 1, 6v6: 1, 2v2v2: 1, varied: 14, editions: 44}
  short_games: 0.5
  # The league adds its exploiters to these. Where `ppo` has no weights, `heuristic` takes its place.
  opponents: {self: 12, past: 1, heuristic-v1: 5, expert-v1: 3, builder-v1: 1, ppo-v1: 1}
  stall_penalty: 1
  random_moves: 0.3
  lanes: 4096
  minibatch: 8192
  optimizer: soap
  learning_rate: 0.001
  entropy: 0.012
  final_entropy: 0.004
  gamma: 0.997
  gae_lambda: 0.8
  averaging_window: 0.08
  baselines: []
  device: cpu
league:
  rounds: 8
  exploiter_ratio: 0.25
  little_gain: 0
  games: 3000
  exploiter:
    tables: {3p: 3, 4p: 4, 6p: 2, 8p: 1, 2v2: 2}
    lanes: 1024
    minibatch: 2048
    optimizer: soap
    learning_rate: 0.0025
    entropy: 0.02
    final_entropy: 0.005
    gamma: 0.997
    gae_lambda: 0.8
