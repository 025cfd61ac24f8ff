"""Tournaments in which each agent has a process of its own, and the games stay with a referee."""
