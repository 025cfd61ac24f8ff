"""One network for every table and every set of rules of the card game."""
