class Nim:
    """Take one to three stones. Whoever takes the last one wins."""

    moves = (1, 2, 3)

    def __init__(self, seed, stones=10):
        self.stones, self.to_act, self.winners = stones, 0, []

    def legal_moves(self):
        return [move for move in self.moves if move <= self.stones]

    def play(self, move):
        self.stones -= move
        if self.stones == 0:
            self.winners, self.to_act = [self.to_act], None
        else:
            self.to_act = 1 - self.to_act

    def observe(self, seat):
        return [self.stones % 4 == rest for rest in range(4)]
