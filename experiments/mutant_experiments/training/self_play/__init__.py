"""The `self-play` learner, which trained `expert`. Start reading at `learner.py`."""
