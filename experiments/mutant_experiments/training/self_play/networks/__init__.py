"""The networks that the learner trains. `adapter.py` has the interface that they all fit."""
