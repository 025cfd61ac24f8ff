"""Making Mutants: the card game's rules, engine, observations and drawing."""
