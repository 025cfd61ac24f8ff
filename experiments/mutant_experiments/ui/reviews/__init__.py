"""The review of a game of Making Mutants, by `expert`.

1. `move_evaluation` estimates by rollouts the chance to win at each choice, and what the move cost.
2. `curve` joins those estimates into a chance for every move.
3. `notes` puts the falls of that curve into words, and `reasons` says why a move is better.
4. `review` runs these steps for one seat.
"""
