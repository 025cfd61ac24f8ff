"""Wasteland: a race across a hidden map for the water chip. docs/wasteland-rules.md has the rules.

Comments name them: W rules are printed, R rulings interpret those, and H rules are ours.
V1 to V6 are the switches by which version 1 follows the print where version 0 does not.
"""

import lazy_loader

# Some of the names in __init__.pyi read the data file, which the card game should not wait for.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
