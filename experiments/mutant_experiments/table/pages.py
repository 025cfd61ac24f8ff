"""The two pages that draw a table: the one to play at, and a replay."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from mutant_env import Rules
from mutant_env.mutants.art import as_svg_symbols
from mutant_env.mutants.telling import rules_card

STATIC = Path(__file__).parent / "static"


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


def replay_page(data: dict[str, Any]) -> str:
    """With its style, scripts and data inside it."""
    return _templates().get_template("replay.html").render(art=as_svg_symbols(), data=data)


@functools.cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader([STATIC.parent / "templates", STATIC])
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates
