"""The card game in extensive form: explicit chance, information states and whole trees.

`mutant_env.open_spiel` is built on this. Nothing here needs OpenSpiel.
"""
