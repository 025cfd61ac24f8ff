"""Training with a user's `train(rules, seed, steps, report, **settings)`.

`learner_file.py` loads the function, `trainer.py` calls it, `reporter.py` is the `report` that it
gets, and `record.py` saves its agent and its curve. docs/own-learner.md describes the interface.
"""
