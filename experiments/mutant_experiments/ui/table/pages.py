"""Render the HTML pages that draw a table: the one to play at, and the card game's replay."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from mutant_env import Game
from mutant_env.mutants.display.card_art import as_svg_symbols
from mutant_env.mutants.narration.scenes import replay_scenes
from mutant_experiments.runs.saved_games import Replay
from mutant_experiments.ui.table.endings import ending_notice
from mutant_experiments.ui.table.narrators import CardNarrator, Narrator, table_facts

STATIC = Path(__file__).parent / "static"


def play_page(narrator: Narrator) -> str:
    """Render the page at which the narrator's game is played."""
    return _templates().get_template(narrator.page).render(served=True, page=narrator.page)


def replay_file(replay: Replay, seat: int | None, reviews: Mapping[int, Any]) -> str:
    """Render a replay as one file with its style, scripts, data and reviews inside it.

    Without a seat, it has every seat's view and the open one.
    """
    data = _replay_data(replay, seat) | {"reviews": reviews, "hosted": None}
    return _templates().get_template("cards/replay.html").render(served=False, data=data)


def replay_page(replay: Replay, game: int, seat: int, table_url: str) -> str:
    """Render a replay for the server, which computes reviews when the page asks for them."""
    data = _replay_data(replay, None) | {"reviews": {}, "hosted": {"game": game, "seat": seat}}
    return (
        _templates()
        .get_template("cards/replay.html")
        .render(served=True, data=data, table_url=table_url)
    )


def _replay_data(replay: Replay, seat: int | None) -> dict[str, Any]:
    game, moves = replay.game, replay.moves
    assert isinstance(game, Game)
    viewers = [None, *range(game.rules.players)] if seat is None else [seat]
    views: list[dict[str, Any]] = [
        {"seat": viewer, "scenes": replay_scenes(Game(game.rules, replay.deal), moves, viewer)}
        for viewer in viewers
    ]
    for view in views:
        for scene in view["scenes"]:
            scene["notice"] = ending_notice(game.rules, scene["position"])
    table = table_facts(CardNarrator(game, 0), game.rules, list(replay.agents), list(replay.people))
    return {
        "table": table,
        "views": views,
        "opening_seat": replay.opening_seat,
        "first_reviewed": next(iter(replay.people), 0),
        "forfeit": replay.forfeit_text(seat),
    }


@functools.cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader([STATIC.parent / "templates", STATIC])
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.globals["card_art"] = as_svg_symbols
    return templates
