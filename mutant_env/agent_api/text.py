"""A game's rules, and a decision, as text for a reader such as a language model."""

from collections.abc import Sequence

from mutant_env.games import implementation
from mutant_env.protocol import GameRules, SeatKnowledge, check_rules


def rules_text(rules: GameRules) -> str:
    """The game in a few paragraphs, as these switches have it."""
    paragraphs = implementation(check_rules(rules)).text_interface.rules(rules)
    return "\n".join(f"{heading}: {text}" for heading, text in paragraphs.items())


def decision_text(known: SeatKnowledge, legal_moves: Sequence[str]) -> str:
    wording = implementation(known.rules).text_interface
    news = [f"- {line}" for line in wording.news(known)]
    listed = [
        f"{number}. {move} ({wording.label(known, move)})"
        for number, move in enumerate(legal_moves, start=1)
    ]
    blocks = [
        ["What just happened:", *news] if news else [],
        list(wording.situation(known)),
        [wording.question(known), "Your legal moves:", *listed],
        ["Reply with one move or its number, and nothing else."],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)
