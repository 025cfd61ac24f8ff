"""A position as text, for terminals and logs."""

from collections.abc import Sequence

from mutant_env.mutants.constants import CARD_LETTERS, SLOT_LETTERS
from mutant_env.mutants.phrases import join
from mutant_env.mutants.position import Position
from mutant_env.mutants.rules import Rules


def position_text(rules: Rules, position: Position, effects: Sequence[str] = ()) -> str:
    """Draw a position as a text table with a row for each seat, above a line for each effect."""
    discards = ", ".join(f"{position['discards'].count(card)} {card}" for card in CARD_LETTERS)
    width = max(rules.vat_sizes)
    slots = " ".join(SLOT_LETTERS[:width])
    team = "team  " if rules.teams else ""
    # A count that differs by seat gets a column.
    goal = "  goal" if isinstance(rules.mutants_to_win, tuple) else ""
    limit = "  limit" if isinstance(rules.hand_limit, tuple) else ""
    lines = [
        f"Round {position['round']}: {headline(position)}",
        f"Deck {len(position['deck'])}, discards {discards}",
        f"  seat  {team}{slots}  FEV  mutants{goal}{limit}  hand",
    ]
    for number, seat in enumerate(position["seats"]):
        marker = ">" if number == position["to_act"] else " "
        team = f"{rules.teams[number]:>4}  " if rules.teams else ""
        walls = " ".join(seat["walls"][: rules.vat_sizes[number]].ljust(width))
        row = f"{marker} {number:>4}  {team}{walls}  {seat['fev']:>3}  {seat['mutants']:>7}"
        if goal:
            row += f"  {rules.goals[number]:>4}"
        if limit:
            row += f"  {rules.hand_limits[number]:>5}"
        lines.append(f"{row}  {seat['hand'] or '-'}")
    return "\n".join([*lines, *effects])


def headline(position: Position) -> str:
    """Say who is to do what in this position, or who won."""
    if position["phase"] == "over":
        winners = position["winners"]
        if not winners:
            return "the round limit ends the game with no winner"
        names = ", ".join(map(str, winners))
        return f"seat {names} wins" if len(winners) == 1 else f"seats {names} win"
    text = f"seat {position['to_act']} to {position['phase']}"
    if push := position["push"]:
        text += (
            f" (seat {position['turn']} pushes {push['card']} "
            f"at wall {push['slot']} of seat {push['seat']})"
        )
    if skipped := position.get("skipped"):
        text += f"; this turn skips {join(skipped)}"
    return text
