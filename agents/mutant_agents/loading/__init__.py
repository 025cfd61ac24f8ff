"""Every way to name an agent: a baseline, a checkpoint, an SB3 model, or a user's own code."""
