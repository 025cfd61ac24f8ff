"""The card game's entry in the registry of games."""

from collections.abc import Mapping
from typing import Any

from mutant_env.mutants.backend import CardBackend
from mutant_env.mutants.game import Game
from mutant_env.mutants.narration.llm_text import TEXT_INTERFACE
from mutant_env.mutants.narration.scenes import scenes
from mutant_env.mutants.narration.switch_rules import rulebook_sentence
from mutant_env.mutants.observation.shaping import shaping_potential
from mutant_env.mutants.rules import Rules
from mutant_env.mutants.variants.candidate_fixes import candidate_fixes
from mutant_env.protocol import Implementation


def new_game(rules: Rules, deal: int, position: Mapping[str, Any] | None) -> Game:
    """Start a game from its deal, or from `position` if there is one."""
    return Game(rules, deal) if position is None else Game.from_position(rules, position, deal)


IMPLEMENTATION = Implementation(
    new_game,
    CardBackend,
    shaping_potential,
    scenes,
    candidate_fixes,
    TEXT_INTERFACE,
    rulebook_sentence,
)
