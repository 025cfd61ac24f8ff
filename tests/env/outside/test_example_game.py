"""examples/mutants_with_thieves.py, against the compiled engine."""

import random
import runpy
import types
from collections import Counter

import pytest

from mutant_env import Game, Rules, game_rules, new_game
from support import ROOT

EXAMPLE = ROOT / "examples/mutants_with_thieves.py"
MutantsWithThieves = runpy.run_path(str(EXAMPLE))["MutantsWithThieves"]


class WithTheEnginesLuck(MutantsWithThieves):
    """The example, which draws and mixes as the engine has just done."""

    def __init__(self, engine, **settings):
        self.engine = engine
        super().__init__(0, thieves=0, **settings)
        self.rng = types.SimpleNamespace(shuffle=lambda cards: None, sample=self._mixed_walls)

    def draw(self, seat):
        number = next(number for number, each in enumerate(self.seats) if each is seat)
        hand = self.engine.position()["seats"][number]["hand"]
        card = next(iter(Counter(hand) - Counter(seat.hand)))
        pile = self.deck or self.discards
        pile.append(pile.pop(pile.index(card)))
        super().draw(seat)

    def _mixed_walls(self, cards, count):
        walls = self.engine.position()["seats"][self.turn]["walls"]
        mixed = [walls["nesw".index(slot)] for slot in self.seats[self.turn].walls]
        assert sorted(mixed) == sorted(cards)
        return mixed

    def engine_move(self, move):
        if move[0] == "push":
            return f"push {move[1]} {(self.turn + move[2]) % self.players} {move[3]}"
        return " ".join([*move, str(self.turn)] if move[0] in ("wall", "load", "make") else move)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_without_thieves_it_plays_move_for_move_as_the_engine_does(players):
    rng, verbs, endings = random.Random(players), set(), set()
    for deal in range(8):
        settings = {"players": players, "max_rounds": 500 if deal % 4 else 30}
        engine = Game(Rules(**settings), deal)
        game = WithTheEnginesLuck(engine, **settings)
        while not engine.over:
            position = engine.position()
            assert (game.to_act, game.phase) == (position["to_act"], position["phase"])
            assert sorted(game.deck) == sorted(position["deck"])
            assert sorted(game.discards) == sorted(position["discards"])
            for seat, expected in zip(game.seats, position["seats"], strict=True):
                assert sorted(seat.hand) == sorted(expected["hand"])
                assert "".join(seat.walls.get(slot, "-") for slot in "nesw") == expected["walls"]
                assert (seat.fev, seat.mutants) == (expected["fev"], expected["mutants"])
            legal = game.legal_moves()
            assert sorted(map(game.engine_move, legal)) == sorted(engine.legal_moves())
            move = rng.choice(legal)
            if deal % 2:
                move = game.heuristic(game.observe(game.to_act), legal, rng)
            verbs.add(move[0])
            engine.play(game.engine_move(move))
            game.play(move)
        assert (game.to_act, game.winners) == (None, engine.winners)
        assert (game.round, game.unfinished) == (engine.position()["round"], not engine.winners)
        endings.add(game.unfinished)
    assert verbs == {"pass", "wall", "load", "mix", "push", "patch", "make"}
    assert endings == {True, False}


def test_a_thief_takes_a_card_from_a_rivals_hand():
    game = MutantsWithThieves(0, players=3)
    game.seats[0].hand, game.seats[2].hand = ["T"], ["G"]
    assert game.legal_moves() == [("pass",), ("steal", 1), ("steal", 2)]
    game.play(("steal", 2))
    assert (game.seats[0].hand, game.seats[2].hand, game.discards) == (["G"], [], ["T"])


def test_a_seat_learns_nothing_of_a_rivals_hidden_cards():
    twins = [MutantsWithThieves(0), MutantsWithThieves(0)]
    for game, card in zip(twins, "HF", strict=True):
        game.seats[1].hand, game.seats[1].walls = [card], {"n": card}
    assert len({(tuple(game.observe(0)), game.render(0)) for game in twins}) == 1
    assert twins[0].observe(1) != twins[1].observe(1)
    game = new_game(game_rules(EXAMPLE, thieves=0), 0)
    game.play(game.legal_moves()[-1])
    assert game.log(1)[0][2:] == ("?", "wall")
