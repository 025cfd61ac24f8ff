"""The designer's lab, behind `mutant balance`. docs/balance.md explains its methods."""
