"""The card game's scripted players. They are compiled, and read nothing but observations."""
