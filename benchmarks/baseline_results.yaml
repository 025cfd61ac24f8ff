# How each baseline is tuned, in each game of configs/baselines-*.yaml. baseline_results.py runs it.
#
# The first trial has the training keys of `start`. Each round then tries each of its changes on top
# of the best trial before that round. In one game, all baselines have equally many trials, each of
# the full length. A game that names another takes the settings that were picked there.
miniature:
  Plain PPO:
    start: {entropy: 0.2, final_entropy: 0.07}
    rounds:
      - &entropy
        - {entropy: 0.02, final_entropy: 0.02}
        - {entropy: 0.05, final_entropy: 0.05}
        - {entropy: 0.6, final_entropy: 0.2}
      - [{learning_rate: 0.0007}, {learning_rate: 0.006}]
      - [{clip_range: 0.05}, {gae_lambda: 0.6}]
      - [{averaging_window: 0.15}]
  MMD:
    start: {entropy: 0.2, final_entropy: 0.07, kl_to_old: 1}
    rounds:
      - *entropy
      - [{learning_rate: 0.0007}, {learning_rate: 0.006}]
      - [{kl_to_old: 0.2}, {kl_to_old: 5}]
      - [{averaging_window: 0.15}]
  KL to average:
    start: {entropy: 0.2, final_entropy: 0.07, kl_to_average: 0.5, average_rate: 0.07}
    rounds:
      - *entropy
      - [{learning_rate: 0.006}]
      - [{kl_to_average: 0.1}, {kl_to_average: 1.5}, {average_rate: 0.2}]
      - [{averaging_window: 0.15}]
  NFSP:
    start:
      learner: examples/nfsp.py
      settings.anticipatory: 0.3
      settings.exploration: 0.06
      settings.learning_rate: 0.006
      settings.width: 64
      settings.lanes: 1024
      settings.minibatch: 512
      settings.replay_capacity: 30_000
      settings.reservoir_capacity: 400_000
      settings.target_interval: 5
    rounds:
      - [{settings.anticipatory: 0.1}, {settings.anticipatory: 0.6}]
      - [{settings.learning_rate: 0.002}, {settings.learning_rate: 0.015}]
      - [{settings.target_interval: 1}, {settings.target_interval: 20}, {settings.exploration: 0.2}]
      - [{settings.lanes: 512}]
two-walls: miniature
three-rounds: miniature
printed:
  Plain PPO:
    start: {entropy: 0.05, final_entropy: 0.015}
    rounds:
      - &printed_entropy
        - {entropy: 0.015, final_entropy: 0.005}
        - {entropy: 0.15, final_entropy: 0.05}
      - [{learning_rate: 0.006}]
      - [{gae_lambda: 0.7}]
      - &printed_entropy_decay
        - {entropy: 0.15, final_entropy: 0.015}
        - {entropy: 0.4, final_entropy: 0.05}
  MMD:
    start: {entropy: 0.05, final_entropy: 0.015, kl_to_old: 0.2}
    rounds:
      - *printed_entropy
      - [{learning_rate: 0.006}]
      - [{kl_to_old: 1}]
      - *printed_entropy_decay
  KL to average:
    start: {entropy: 0.05, final_entropy: 0.015, kl_to_average: 0.05, average_rate: 0.07}
    rounds:
      - *printed_entropy
      - [{learning_rate: 0.006}]
      - [{kl_to_average: 0.25}]
      - *printed_entropy_decay
  NFSP:
    start:
      learner: examples/nfsp.py
      settings.anticipatory: 0.6
      settings.exploration: 0.06
      settings.learning_rate: 0.002
      settings.width: 64
      settings.lanes: 1024
      settings.minibatch: 512
      settings.replay_capacity: 100_000
      settings.reservoir_capacity: 400_000
      settings.target_interval: 5
    rounds:
      - [{settings.target_interval: 1}, {settings.target_interval: 20}]
      - [{settings.learning_rate: 0.006}]
      - [{settings.anticipatory: 0.25}]
      - [{settings.gamma: 0.97}, {settings.gamma: 0.9}]
