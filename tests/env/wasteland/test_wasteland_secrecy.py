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
from wasteland_helpers import Scenario, play_through


def outputs_for(game, seat):
    arrays = game.observe(seat).tobytes(), game.action_mask(seat).tobytes()
    return *arrays, game.position(seat), game.render(seat), text_for(game, seat)


def text_for(game, seat):
    return game.to_act == seat and mutant_env.View(game.rules, game, seat, 0).text


def with_other_secrets(game, seat, rng):
    clone = game.clone()
    world = clone._engine.world
    board, me = world.board, world.heroes[seat]
    world.dice = Dice(rng.getrandbits(32))
    for deck in (world.decks.loot, world.decks.enemies, world.decks.computers, world.decks.quests):
        rng.shuffle(deck)
    rng.shuffle(world.decks.guards)
    rng.shuffle(world.decks.bound_quests)
    for tile in board.tiles:
        if not tile.revealed:
            tile.card = rng.choice(world.content.tile_deck())
            tile.__post_init__()
            one, other, tile.boss_at = rng.sample([*tile.squares(1)], 3)
            tile.sites, tile.terrain = {one: Site("vat", 0)}, {other: WATER}
    beside = [(me.at[0] + east, me.at[1] + south) for east in (0, 1) for south in (0, 1)]
    others = [owner for owner in (-1, *range(len(world.heroes))) if owner != seat]
    board.traps = [trap for trap in board.traps if trap.owner == seat]
    board.traps += [Trap(at, 9, rng.choice(others)) for at in beside if max(at) < 40]
    for rival in world.heroes:
        if rival is not me:
            rival.caps, rival.haggled = rng.randrange(5000), not rival.haggled
            rival.pack = {name: 1 for name in (rival.wielding, rival.wearing) if name}
            rival.pack |= {"stealth_boy": 2, "mine": 1} if rng.random() < 0.7 else {}
            rival.loot_on_offer = [Prize("bozar") for _ in rival.loot_on_offer]
            rival.quests_on_offer = [Quest("hack", 2, 4) for _ in rival.quests_on_offer]
    clone._engine.prepare()
    clone._encoder = ObservationEncoder(clone._engine)
    return clone


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules_class", "players"), [(Rules, 2), (Rules, 3), (Rules, 4), (RulesV1, 4)]
)
def test_a_seat_gets_nothing_that_depends_on_a_secret(rules_class, players):
    rules, rng, phases = rules_class(players=players), random.Random(0), set()
    for game in play_through(rules, players, mutant_agents.load("heuristic", rules), limit=450):
        phase = game._engine.world.phase
        if phase != "act" or game.decisions % 12 == 0:
            phases.add(phase)
            for seat in {game.to_act, rng.randrange(players)}:
                assert outputs_for(with_other_secrets(game, seat, rng), seat) == outputs_for(
                    game, seat
                )
    assert phases >= {"start", "act", "loot", "quest", "skill"}


def test_the_same_changes_do_show_to_their_owner_and_in_the_state():
    game = Scenario().game
    clone = with_other_secrets(game, 0, random.Random(0))
    assert (clone.picture(0) == game.picture(0)).all()
    assert (clone.picture() != game.picture()).any()
    assert (clone.state() != game.state()).any()
    owner, other = outputs_for(clone, 1), outputs_for(game, 1)
    changed = [one != two for one, two in zip(owner, other, strict=True)]
    assert changed == [True, False, True, True, False]
    assert text_for(with_other_secrets(game, 1, random.Random(0)), 0) != text_for(game, 0)


def test_the_log_keeps_traps_loot_sales_and_bets_private():
    def played(trap, roll, card, item):
        scenario = Scenario()
        scenario.give("knife", "spear")
        scenario.add_site("cache")
        scenario.world.decks.loot.appendleft(Prize(card))
        scenario.play(f"lay {trap}", "site", "choose 0", f"discard {item}", dice=[roll])
        scenario.add_site("casino")
        scenario.play("site", dice=[roll])
        return scenario.game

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
    scenario = Scenario("thief")
    scenario.world.place(scenario.rival, scenario.offset_square(1))
    scenario.play("steal 1", dice=[1])
    assert ["pistol" in str(scenario.game.log(seat)[-1]) for seat in (0, 1, None)] == [
        True,
        True,
        False,
    ]


def test_a_token_shows_no_numbers_and_a_boss_on_a_hidden_tile_is_no_target():
    scenario = Scenario()
    scenario.add_mob("token", 5)
    scenario.engine.prepare()
    token = Seen(scenario.game.observe(0)).sighting("target_1")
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
