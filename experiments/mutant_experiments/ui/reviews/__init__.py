"""The review of a game of Making Mutants, by `expert`."""
