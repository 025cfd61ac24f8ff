"""The state of a game: the board, the figures on it, the decks and the dice."""
