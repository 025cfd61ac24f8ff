"""`mutant explain`: what makes the card game tick. docs/explain.md has its methods."""
