"""The search for the smallest change of rules that meets the targets: `mutant balance --fix`.

`house_rules` lists the changes that may be tried, and with `impossible_targets` refuses targets
that none could meet. `search` screens them on training deals. `confirmation` plays the best on
evaluation deals, `report` puts that into words, and `results` saves it.
"""
