"""The `self-play` learner, for any network and either game. Start reading at `learner.py`."""
