"""Both games as text. The twin tests of each game's secrets cover `view.text` too."""

import re

import pytest

import mutant_agents
from mutant_env import Game, IllegalMoveError, Player, Rules, View, rules_text, wasteland
from mutant_env.agent_api.player import GameSession
from mutant_env.wasteland.moves import MOVES
from support import random_rules, walk

PUSHING = {
    "round": 2,
    "phase": "push",
    "discards": "GG",
    "seats": [{"hand": "HG", "walls": "F---"}, {"hand": "G", "walls": "HG--", "mutants": 2}],
}


def current_view(game):
    return View(game.rules, game, game.to_act, 0)


def has_line(text, *facts):
    return any(all(fact in line for fact in facts) for line in text.splitlines())


def numbered_moves(text):
    return re.findall(r"^(\d+)\. ([^(]+) \((.+)\)$", text, re.MULTILINE)


def check_numbered_moves(view):
    lines = numbered_moves(view.text)
    assert [(int(n), move) for n, move, _ in lines] == list(enumerate(view.legal_moves, start=1))
    for number, move, label in lines:
        for reply in (number, f"'{move.upper()}'.", label, f"{number}. {move} ({label})"):
            assert view.move(reply) == move


def test_the_text_tells_what_the_seat_knows_and_what_happened():
    game = Game.from_position(Rules(), PUSHING)
    game.play("push G 1 n")
    while game.to_act != 0:
        game.play("pass")
    text = current_view(game).text
    assert has_line(text, "push", "Ghoul", "seat 1", "north", "Human", "held")
    assert has_line(text, "seat 0", "round 3")
    own_part, opponent_part = text.split("Seat 1 (")
    assert has_line(own_part, "north FEV", "east empty")
    assert has_line(opponent_part, "opponent", "2 of 3", "FEV", "0")
    assert has_line(
        opponent_part, "north Human", "known", "east unknown", "south empty", "west empty"
    )
    assert has_line(opponent_part, "Hand", "2 unknown")
    assert has_line(text, "Deck", "50", "3 Ghoul")


@pytest.mark.parametrize("seed", range(6))
def test_the_card_game_lists_every_legal_move_under_any_rules(seed):
    for game, _ in walk(random_rules(seed, players=2 + seed % 3), seed, limit=40):
        check_numbered_moves(current_view(game))


@pytest.mark.slow
def test_wasteland_lists_every_legal_move():
    rules, verbs = wasteland.RulesV1(players=4, starting_caps=3000), set()
    agent = mutant_agents.load("heuristic", rules)

    class Checking(Player):
        def choose(self, view):
            offered = {move.split()[0] for move in view.legal_moves}
            if offered - verbs or view.seed % 20 == 0:
                check_numbered_moves(view)
                verbs.update(offered)
            return agent.act(view.observation[None], view.mask[None], [view.seed])[0]

    for deal in range(10):
        mutant_agents.play_game([Checking] * 4, rules, deal)
        if verbs == {move.verb for move in MOVES}:
            return
    pytest.fail(f"only {verbs} were offered")


def test_wasteland_tells_the_sheet_the_map_and_the_way_home():
    game = wasteland.Game(wasteland.Rules(heroes=["thief", "bruiser"]), seed=0)
    for move in ("choose 0", "move north", "move north"):
        game.play(move)
    text, position = current_view(game).text, game.position(0)
    assert has_line(text, "2", "move north")
    assert has_line(text, "7,5", "11 AP", "Vault 13", "2 south")
    assert all(f"caps {caps}" in text for caps in (200, "?"))
    places = [site["at"] for tile in position["tiles"] for site in tile["sites"]]
    assert all(f"{x},{y}" in text for x, y in places + [mob["at"] for mob in position["mobs"]])


def test_wasteland_names_the_weapon_in_hand_and_what_an_attack_costs():
    game = wasteland.Game(wasteland.Rules(heroes=["thief", "bruiser"]), seed=0)
    game.play("choose 0")
    facts = "weight 1", "firearms", "damage 2", "range 4", "strength 2", "4 AP"
    assert has_line(current_view(game).text, "hand", "pistol", *facts)


def test_a_reader_of_every_text_hears_of_each_push_once_despite_forced_passes():
    texts = []

    class Reader(Player):
        def choose(self, view):
            texts.append((view, len(view.history)))
            return view.random.choice(view.legal_moves)

    game = mutant_agents.play_game([Reader, "raider"], Rules(max_rounds=30), deal=1)
    pushes = [entry for entry in game.log(0)[: texts[-1][1]] if entry.move.startswith("push")]
    # Read only now, as a view must not move on with its game.
    assert sum(view.text.count(" pushed ") for view, _ in texts) == len(pushes) > 10
    assert sum(entry.seat == 0 for entry in game.log()) > len(texts) + 10


VALID_REPLIES = [
    *("push G 1 e", " PUSH  g 1 E\n", '"push G 1 e"', "'push G 1 e'.", '"Push G 1 e."'),
    *("`push G 1 e`", "```\npush G 1 e\n```", "**push G 1 e**", "\u201cpush G 1 e\u201d"),
    *("push\N{NO-BREAK SPACE}G\t1 e\r\n", "\u300cpush G 1 e\u300d\u3002"),
    *("5", " 5. ", "'5'", "(5)", "[5]", "#5", "5)", "05", "\N{FULLWIDTH DIGIT FIVE}"),
    *("5. push G 1 e", "5: 'push g 1 e'", "push ghoul at seat 1's east wall."),
    *("[push G 1 e]", "[[push G 1 e]].", "(push G 1 e)", "<push G 1 e>", "**[push G 1 e]**"),
    *("\u3010push G 1 e\u3011", "5. [push G 1 e]", "- push G 1 e", "push G 1 e!"),
    *("<think>pass? No.</think>\n\npush G 1 e", "<think>\n\n</think>[5]", "pass?</think>5"),
    *("<THINKING>Answer: 1</THINKING> 5", "[THINK]pass[/THINK]5", "5<think>pass</think>"),
    "<think>" + "Or pass. " * 5000 + "</think>push G 1 e",
    "<think>I end with </think> and pass. Or not.</think>5",
    *("Move: push G 1 e", "**Final answer:** 5", "To pass is slow.\n\nMy move: [push G 1 e]"),
    *("<reasoning>1</reasoning>\n<answer>\n5\n</answer>", "Not pass. <move>push G 1 e</move>"),
    *(r"The answer is $\boxed{5}$.", r"Answer: \[\boxed{\text{push G 1 e}}\]", "Answer:\n5"),
    *(
        '{"why": "not pass", "move": "push G 1 e"}',
        '```json\n{"Answer": 5}\n```',
        "```text\n5\n```",
    ),
    "Move: 5\nAnswer: push G 1 e",
]
INVALID_REPLIES = [
    *("", " . ", "push", "push G", "push G 1", "0", "6", "-5", ".5", "5.0", "2.5", "5 or 4", "5?"),
    *("4, 5", "4. 5", "4\n5", "4. push G 1 e", "push G 1 e or pass", "pass\npush G 1 e"),
    *("not push G 1 e", "I would play push G 1 e", "push G 1 e (Do not push)", "5. pass"),
    *("push F 1 e", "make 0", "9" * 900, "5" + " " * 1000),
    *("<think>push G 1 e</think>", "<think>push G 1 e", "<think>\nAnswer: 5", "push G 1 e</think>"),
    *("<think>No.</think><think>5", "<think><reasoning>No.</reasoning>5", r"<think>\boxed{5}"),
    *("<think><answer>5</answer></think>", "pass<think>No.</think>5", "5<think>Or rather"),
    *("Answer: 5<think>No.</think>No.</think>", "<think>5</think>I cannot decide."),
    *("[pass] [push G 1 e]", "[4, 5]", "not [push G 1 e]", "Bad move: 5", "Move: 4\nMove: 5"),
    *("Move: 5\nNo, wait.", "<answer></answer>", '{"move": 4, "move": 5}', '{"move": [4, 5]}'),
    *(
        '{"move": true}',
        '{"why": "push G 1 e"}',
        "[" * 100_000,
        "<think>" + " " * 10**6 + "</think>5",
    ),
]


def move_for_reply(reply):
    class Fixed(Player):
        def choose(self, view):
            view.legal_moves.reverse()  # The numbers are still those of the text.
            return reply

    game = Game.from_position(Rules(), PUSHING)
    return game.move(GameSession(game.rules, game, 0).ask(mutant_agents.load(Fixed, game.rules)))


@pytest.mark.parametrize("reply", VALID_REPLIES, ids=lambda reply: ascii(reply)[:30])
def test_an_untidy_reply_is_understood(reply):
    assert move_for_reply(reply) == current_view(Game.from_position(Rules(), PUSHING)).move(reply)
    assert move_for_reply(reply) == "push G 1 e"


@pytest.mark.parametrize("reply", [*INVALID_REPLIES, None], ids=lambda reply: ascii(reply)[:30])
def test_an_unclear_or_illegal_reply_is_refused(reply):
    with pytest.raises(IllegalMoveError):
        move_for_reply(reply)
    with pytest.raises(IllegalMoveError):
        current_view(Game.from_position(Rules(), PUSHING)).move(reply)


def test_a_refusal_names_the_cause():
    with pytest.raises(IllegalMoveError, match=r"4 .*push G 1 n"):
        move_for_reply("4. push G 1 e")
    with pytest.raises(IllegalMoveError, match="no FEV"):
        move_for_reply("'Push F 1 e'.")
    with pytest.raises(IllegalMoveError, match="1 to 5"):
        move_for_reply("6")
    with pytest.raises(IllegalMoveError, match="thinking"):
        move_for_reply("<think>Perhaps push G 1 e")


def test_an_integer_is_an_action_and_its_text_a_place_in_the_list():
    assert (move_for_reply(0), move_for_reply("1")) == ("pass", "pass")
    view = current_view(wasteland.Game())
    assert (view.move("1"), view.move("Choose 1.")) == ("choose 0", "choose 1")


CARD_GAME_BASE = {"teams": [0, 1, 1, 0], "finish_round": True}
WASTELAND_VALUES = {
    "heroes": ["thief"],
    "items": {"pistol": {"damage": 3}},
    "mobs": {"rat": {"hp": 9}},
    "tiles": {"vault": {"tokens": 1}},
}
OTHER_VALUES = {
    Rules: {
        "teams": [0, 0, 1, 1],
        "deck": [20, 19, 20],
        "walls_per_vat": 3,
        "max_pushes": 2,
        "tie_break": "play_on",
        "visibility": "team",
        "beats": {"G": "GF"},
        "patchable": "HG",
        "reach": 1,
        "effects": [{"when": "mix", "do": "draw"}],
    },
    wasteland.Rules: WASTELAND_VALUES,
    wasteland.RulesV1: WASTELAND_VALUES,
}


@pytest.mark.parametrize(
    ("rules_class", "switch"),
    [(rules_class, name) for rules_class in OTHER_VALUES for name in rules_class.model_fields],
)
def test_the_rules_text_follows_every_switch(rules_class, switch):
    base = CARD_GAME_BASE if rules_class is Rules and switch != "players" else {}
    rules = rules_class(**base)
    if (value := OTHER_VALUES[rules_class].get(switch)) is None:
        default = getattr(rules, switch)
        value = not default if isinstance(default, bool) else default + 1
    assert rules_text(rules_class(**base | {switch: value})) != rules_text(rules)


def test_the_rules_text_gives_the_switches_values_and_leaves_out_what_is_off():
    text = rules_text(Rules(mutants_to_win=5, mixing=False, patching=False, truce_rounds=3))
    assert "5 mutants" in text
    assert "round 4" in text
    assert not re.search("mix|patch|team", text, re.IGNORECASE)
    assert "1234 caps" in rules_text(wasteland.Rules(chip_price=1234))
