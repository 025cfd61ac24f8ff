"""Information-set Monte Carlo tree search for the card game, and the sampler that it stands on."""
