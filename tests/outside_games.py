"""Small games from outside, as a user would write them, shared by the tests."""

from pathlib import Path

# Action 0 is a real move, observations are negative too, and each seat has a secret number.
RACE = '''
import random
from pathlib import Path

Path("was-run").touch()


class Race:
    """Take stones. Whoever takes the last one wins."""

    moves = [1, 2, 3]

    def __init__(self, seed, players=2, stones=7, bonus: float = 0, order=(0, 1)):
        if stones < 1:
            raise ValueError("there must be a stone")
        rng = random.Random(seed)
        self.players, self.stones = players, stones + rng.randrange(3)
        self.secrets = [rng.random() for _ in range(players)]
        self.to_act, self.winners, self.big_takes = 0, [], 0

    def legal_moves(self):
        return [move for move in self.moves if move <= self.stones]

    def play(self, move):
        self.stones -= move
        self.big_takes += move == 3
        if self.stones == 0:
            self.winners, self.to_act = [self.to_act], None
        else:
            self.to_act = (self.to_act + 1) % self.players

    def observe(self, seat):
        return [-(self.stones % 4 == rest) for rest in range(4)] + [self.secrets[seat]]

    def measures(self):
        return {"big takes": self.big_takes}
'''


def write_race(changes=(), extra="", name="Race.py"):
    """Write the game into the working folder, with some text replaced and more members."""
    code = RACE
    for old, new in dict(changes).items():
        assert old in code
        code = code.replace(old, new)
    Path(name).write_text(code + extra, encoding="utf-8")
    return name
