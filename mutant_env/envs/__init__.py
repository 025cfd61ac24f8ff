"""The PettingZoo, Gymnasium and vector environments, which play any registered game."""
