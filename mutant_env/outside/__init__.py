"""Games from outside: a user's class, and the games of PettingZoo and OpenSpiel.

docs/own-game.md gives the few members that such a class needs, and the two adapters are classes
with those members. `rules.py` and `game.py` build the interfaces of `protocol.py` on top of them.
"""
