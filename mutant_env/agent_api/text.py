"""A game's rules, and a decision, as text for a reader such as a language model."""

from collections.abc import Sequence

from mutant_env.games import implementation
from mutant_env.protocol import GameRules, SeatKnowledge, check_rules


def rules_text(rules: GameRules) -> str:
    """Explain a game's rules in a few paragraphs, for a prompt. The wording may change.

    Args:
        rules: The rules of any registered game. The text follows their switches.

    Returns:
        A line for each paragraph, which starts with its heading.

    Raises:
        RulesError: If `rules` is not a game's rules.

    Example:
        >>> from mutant_env import Rules, rules_text
        >>> rules_text(Rules(mutants_to_win=1)) == rules_text(Rules())
        False
    """
    paragraphs = implementation(check_rules(rules)).text_interface.rules(rules)
    return "\n".join(f"{heading}: {text}" for heading, text in paragraphs.items())


def decision_text(knowledge: SeatKnowledge, legal_moves: Sequence[str]) -> str:
    """Write the prompt for one decision: the news, the situation and the numbered legal moves."""
    interface = implementation(knowledge.rules).text_interface
    news = [f"- {line}" for line in interface.news(knowledge)]
    numbered_moves = [
        f"{number}. {move} ({interface.label(knowledge, move)})"
        for number, move in enumerate(legal_moves, start=1)
    ]
    blocks = [
        ["What just happened:", *news] if news else [],
        list(interface.situation(knowledge)),
        [interface.question(knowledge), "Your legal moves:", *numbered_moves],
        ["Reply with one move or its number, and nothing else."],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)
