"""Whatever a seat is given stays the same when all that it may not know is changed."""

import random

import pytest

import mutant_agents
import mutant_env
from mutant_env.wasteland import Game, Rules, RulesV1, Seen
from mutant_env.wasteland.observation.encoding import ObservationEncoder
from mutant_env.wasteland.state.board import WATER, Site, Trap
from mutant_env.wasteland.state.decks import Prize, Quest
from mutant_env.wasteland.state.dice import Dice
from wastes import Stage, walk


def given_to(game, seat):
    arrays = game.observe(seat).tobytes(), game.action_mask(seat).tobytes()
    return *arrays, game.position(seat), game.render(seat), text_for(game, seat)


def text_for(game, seat):
    return game.to_act == seat and mutant_env.View(game.rules, game, seat, 0).text


def with_other_secrets(game, seat, draw):
    twin = game.clone()
    world = twin._engine.world
    board, me = world.board, world.heroes[seat]
    world.dice = Dice(draw.getrandbits(32))
    for deck in (world.decks.loot, world.decks.enemies, world.decks.computers, world.decks.quests):
        draw.shuffle(deck)
    draw.shuffle(world.decks.guards)
    draw.shuffle(world.decks.bound_quests)
    for tile in board.tiles:
        if not tile.revealed:
            tile.card = draw.choice(world.content.tile_deck())
            tile.__post_init__()
            one, other, tile.boss_at = draw.sample([*tile.squares(1)], 3)
            tile.sites, tile.terrain = {one: Site("vat", 0)}, {other: WATER}
    beside = [(me.at[0] + east, me.at[1] + south) for east in (0, 1) for south in (0, 1)]
    others = [owner for owner in (-1, *range(len(world.heroes))) if owner != seat]
    board.traps = [trap for trap in board.traps if trap.owner == seat]
    board.traps += [Trap(at, 9, draw.choice(others)) for at in beside if max(at) < 40]
    for rival in world.heroes:
        if rival is not me:
            rival.caps, rival.haggled = draw.randrange(5000), not rival.haggled
            rival.pack = {name: 1 for name in (rival.wielding, rival.wearing) if name}
            rival.pack |= {"stealth_boy": 2, "mine": 1} if draw.random() < 0.7 else {}
            rival.loot_on_offer = [Prize("bozar") for _ in rival.loot_on_offer]
            rival.quests_on_offer = [Quest("hack", 2, 4) for _ in rival.quests_on_offer]
    twin._engine.prepare()
    twin._encoder = ObservationEncoder(twin._engine)
    return twin


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "players"), [(Rules, 2), (Rules, 3), (Rules, 4), (RulesV1, 4)])
def test_a_seat_gets_nothing_that_depends_on_a_secret(kind, players):
    rules, draw, phases = kind(players=players), random.Random(0), set()
    for game in walk(rules, players, mutant_agents.load("heuristic", rules), limit=450):
        phase = game._engine.world.phase
        if phase != "act" or game.decisions % 12 == 0:
            phases.add(phase)
            for seat in {game.to_act, draw.randrange(players)}:
                assert given_to(with_other_secrets(game, seat, draw), seat) == given_to(game, seat)
    assert phases >= {"start", "act", "loot", "quest", "skill"}


def test_the_same_changes_do_show_to_their_owner_and_in_the_state():
    game = Stage().game
    twin = with_other_secrets(game, 0, random.Random(0))
    assert (twin.picture(0) == game.picture(0)).all()
    assert (twin.picture() != game.picture()).any()
    assert (twin.state() != game.state()).any()
    owner, other = given_to(twin, 1), given_to(game, 1)
    changed = [one != two for one, two in zip(owner, other, strict=True)]
    assert changed == [True, False, True, True, False]
    assert text_for(with_other_secrets(game, 1, random.Random(0)), 0) != text_for(game, 0)


def test_the_log_keeps_traps_loot_sales_and_bets_private():
    def played(trap, roll, card, item):
        stage = Stage()
        stage.give("knife", "spear")
        stage.site("cache")
        stage.world.decks.loot.appendleft(Prize(card))
        stage.play(f"lay {trap}", "site", "choose 0", f"discard {item}", dice=[roll])
        stage.site("casino")
        stage.play("site", dice=[roll])
        return stage.game

    one, other = played("north", 1, "jet", "knife"), played("east", 10, "rifle", "spear")
    assert (one.log(1), one.log()) == (other.log(1), other.log())
    assert one.observe(1).tolist() == other.observe(1).tolist()
    assert one.log(0) == one.log(open_cards=True) != other.log(0)
    assert [entry.move for entry in one.log(1)[-5:]] == [
        "lay ?",
        "site",
        "choose 0",
        "discard ?",
        "site",
    ]
    assert text_for(one, 0) != text_for(other, 0)
    for game in (one, other):
        game._engine.world.dice = Dice(0)
        game.play("end")
    assert "lay ?" in text_for(one, 1) == text_for(other, 1)


def test_a_stolen_item_is_known_only_to_the_two():
    stage = Stage("thief")
    stage.world.place(stage.rival, stage.near(1))
    stage.play("steal 1", dice=[1])
    assert ["pistol" in str(stage.game.log(seat)[-1]) for seat in (0, 1, None)] == [
        True,
        True,
        False,
    ]


def test_a_token_shows_no_numbers_and_a_boss_on_a_hidden_tile_is_no_target():
    stage = Stage()
    stage.mob("token", 5)
    stage.engine.prepare()
    token = Seen(stage.game.observe(0)).sighting("target_1")
    assert {name for name, value in token._asdict().items() if value} == {"hostile", "token"}
    seen = Seen(Game().observe(0))
    assert [seen.bearing(boss).known for boss in ("horrigan", "wesker", "master")] == [1, 0, 0]


def test_other_seats_get_an_empty_mask_and_an_info_that_tells_nothing():
    env = mutant_env.env(game="wasteland", players=3)
    env.reset(seed=0)
    for _ in range(40):
        masks = {agent: env.observe(agent)["action_mask"].any() for agent in env.agents}
        assert [agent for agent, any_ in masks.items() if any_] == [env.agent_selection]
        assert all(info == {"win_share": 0} for info in env.infos.values())
        env.step(env.game.legal_moves()[-1])
