"""Practice: self-play in a league with exploiters. docs/practice.md is the manual.

`league.League` trains any config that has a `league` section. `agent_cache.practised_agent` wraps
it, so that each recipe is trained once on a machine. The studies and `mutant practise` call that.
"""
