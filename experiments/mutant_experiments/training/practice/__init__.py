"""Practice: self-play in a league with exploiters. docs/practice.md is the manual.

`league.run_league` trains any config that has a `league` section. `keeping.practised_agent` wraps
it, so that each recipe is trained once on a machine. The studies and `mutant practise` call that.
"""
