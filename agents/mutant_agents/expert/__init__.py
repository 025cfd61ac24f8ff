"""The `expert` agent: one network for all tables and rules of the card game, and its search."""
