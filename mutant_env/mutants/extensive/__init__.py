"""The card game in extensive form: explicit chance, information states, whole trees and solvers.

`mutant_env.open_spiel` is built on this. Nothing here needs OpenSpiel.
"""
