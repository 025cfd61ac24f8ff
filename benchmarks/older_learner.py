"""Times the self-play learner of the commit 92494b2, for `learner_speed.py --against`.

It runs in a process of its own, with that checkout's packages. Its argument is the config, as JSON.
For each line that it reads, it runs one iteration and prints the decisions and the CPU seconds.
"""

import importlib
import json
import sys
import time

import torch

import mutant_agents
from mutant_experiments import Config

if __name__ == "__main__":
    # By name, since today's packages do not have these classes.
    training = importlib.import_module("mutant_experiments.training.self_play.learner")
    torch.set_num_threads(1)
    config = Config(**json.loads(sys.argv[1]))
    weights = vars(mutant_agents.load("expert-v1", config.game_rules()))["weights"]
    learner = training.SelfPlayLearner(config, {}, training.Start(weights=weights))
    for _ in sys.stdin:
        steps_before, started = learner.steps, time.process_time()
        learner.improve(0.0)
        print(learner.steps - steps_before, time.process_time() - started, flush=True)
