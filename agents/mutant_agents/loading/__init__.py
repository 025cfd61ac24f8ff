"""Loading agents: baselines, checkpoints, SB3 models, and users' own code."""
