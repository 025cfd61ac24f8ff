"""The `expert` agent: a network for all tables and rules of the card game, and its search."""
