"""The two pages that draw a table: the one to play at, and a replay."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeGuard

import jinja2

from mutant_env import Game, Rules
from mutant_env.mutants.art import as_svg_symbols
from mutant_env.mutants.scenes import told
from mutant_env.mutants.telling import rules_card

STATIC = Path(__file__).parent / "static"


def has_table(rules: object) -> TypeGuard[Rules]:
    return isinstance(rules, Rules)


def table_facts(rules: Rules, agents: Sequence[str]) -> dict[str, Any]:
    """What stays the same all game."""
    return {
        "agents": list(agents),
        "sides": rules.sides,
        "teams": rules.teams is not None,
        "goals": rules.goals,
        "walls": rules.walls_per_vat,
        "rules": list(rules_card(rules).items()),
    }


def play_page() -> str:
    return _templates().get_template("play.html").render(art=as_svg_symbols())


def replay_page(
    rules: Rules, deal: int, moves: Sequence[str], agents: Sequence[str], seat: int | None
) -> str:
    """With its style, scripts and data inside it. Without a seat, it has every seat's view."""
    readers = [None, *range(rules.players)] if seat is None else [seat]
    views = [{"seat": each, "scenes": told(Game(rules, deal), moves, each)} for each in readers]
    data = {"table": table_facts(rules, agents), "views": views}
    return _templates().get_template("replay.html").render(art=as_svg_symbols(), data=data)


@functools.cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader([STATIC.parent / "templates", STATIC])
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates
