"""The content of a rule sheet, as plain data that the terminal, the page and JSON all show."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from mutant_env import Rules
from mutant_env.errors import printable
from mutant_env.mutants import phrases
from mutant_env.mutants.effect_text import effect_names
from mutant_env.mutants.narration import relevance, rulebook, rulebook_views
from mutant_env.mutants.narration.card_faces import CardFace, card_faces
from mutant_env.mutants.narration.example_turn import ExampleTurn, example_turn
from mutant_env.mutants.narration.rulebook import EffectRule, Rule
from mutant_experiments.reports import Table

GAME_TITLE = "Making Mutants"
CREDIT = "Making Mutants was designed by Shamu. These words and pictures are mutant-env's."


@dataclass(frozen=True)
class RuleSheet:
    """Everything that a table needs to play one edition.

    Attributes:
        name: The edition's name, or "".
        rules: Its rules.
        differences: What differs from the printed game at the same table, a sentence each.
        sections: The rulebook's rules, under their headings.
        seats: What differs from seat to seat, or None if nothing does.
        effects: The effects, without those that can never do anything.
        left_out: For each of those, a sentence that says why.
        example: One turn of a real game, or None if these rules let nobody make a move.
        cards: The faces of the cards.
        path: The page that was written, or None.
    """

    name: str
    rules: Rules
    differences: list[str]
    sections: dict[str, list[Rule]]
    seats: Table | None
    effects: list[EffectRule]
    left_out: list[str]
    example: ExampleTurn | None
    cards: list[CardFace]
    path: Path | None = None

    @classmethod
    def from_rules(cls, rules: Rules, name: str) -> Self:
        """Put these rules into words, and play their example turn."""
        left_out = [
            f"Effect {number}, {effect_name}, is left out, since {reason}."
            for number, (effect_name, effect) in enumerate(
                zip(effect_names(rules), rules.effects, strict=True), start=1
            )
            if (reason := relevance.why_never(rules, effect))
        ]
        return cls(
            printable(" ".join(name.split())),
            rules,
            rulebook_views.differences(rules),
            rulebook.rulebook(rules),
            _seat_table(rules),
            rulebook.effect_list(rules),
            left_out,
            example_turn(rules),
            card_faces(rules),
        )

    @property
    def title(self) -> str:
        """The game's title, with the edition's name."""
        return f"{GAME_TITLE}: {self.name}" if self.name else GAME_TITLE

    @property
    def subtitle(self) -> str:
        """The table that these rules are for, and whether they are the printed ones."""
        edition = "An edition" if self.differences else "The original game"
        teams = " in teams" if relevance.has_teammates(self.rules) else ""
        return f"{edition} for {self.rules.players} players{teams}"

    def to_dict(self) -> dict[str, Any]:
        """Return the sheet as plain data, which `mutant rules --json` prints."""
        example = None
        if self.example:
            steps = [step._asdict() for step in self.example.steps]
            example = self.example._asdict() | {"steps": steps}
        return {
            "name": self.name,
            "rules": self.rules.to_dict(),
            "differences": self.differences,
            "sections": {heading: _rule_dicts(rules) for heading, rules in self.sections.items()},
            "effects": [effect._asdict() for effect in self.effects],
            "left_out": self.left_out,
            "example": example,
            "cards": [
                {
                    "name": card.name,
                    "count": card.copies,
                    "lines": _rule_dicts(card.lines),
                    "effects": [effect.number for effect in card.effects],
                }
                for card in self.cards
            ],
            "path": self.path and str(self.path),
        }


def note_on_marks(mark: str) -> str:
    """Tell the reader of an edition's sheet what this mark on a rule means."""
    return (
        "These rules are complete, and you need not know the original game. For those who do, "
        f"{mark} marks each new or changed rule, and a list after the rules sums them up."
    )


def example_table(rules: Rules, example: ExampleTurn) -> Table:
    """Tabulate the position at the start of the example turn, with all cards open."""
    slots = [*phrases.SLOT_NAMES.values()][: max(rules.vat_sizes)]
    rows = []
    for number, seat in enumerate(example.position["seats"]):
        size = rules.vat_sizes[number]
        walls = ["empty" if card == "-" else phrases.any_kind(card) for card in seat["walls"]]
        hand = phrases.counted_cards(seat["hand"]) if seat["hand"] else "empty"
        walls = walls[:size] + [""] * (len(slots) - size)
        rows.append([str(number), *walls, str(seat["fev"]), str(seat["mutants"]), hand])
    return Table(["Seat", *map(str.capitalize, slots), "FEV", "Mutants", "Hand"], rows)


def _rule_dicts(rules: list[Rule]) -> list[dict[str, Any]]:
    return [{"text": rule.text, "changed": rule.changed} for rule in rules]


def _seat_table(rules: Rules) -> Table | None:
    seats = range(rules.players)
    counts = {
        "Cards dealt": rules.starting_hands,
        "Walls dealt": rules.walls_dealt,
        "Full hand": rules.hand_limits,
        "Slots in the vat": rules.vat_sizes,
        "Team's goal" if relevance.has_teammates(rules) else "Goal": rules.goals,
    }
    columns = {
        heading: list(map(str, values))
        for heading, values in counts.items()
        if len(set(values)) > 1
    }
    if relevance.has_pushes(rules) and relevance.limits_reach(rules):
        columns["May push at seat"] = [_seat_list(relevance.targets(rules, seat)) for seat in seats]
    if not columns:
        return None
    if relevance.has_teammates(rules):
        teammates = [
            _seat_list([other for other in seats if other != seat and rules.sides[other] == side])
            for seat, side in enumerate(rules.sides)
        ]
        columns = {"Plays with seat": teammates} | columns
    rows = [[str(seat), *(cells[seat] for cells in columns.values())] for seat in seats]
    return Table(["Seat", *columns], rows)


def _seat_list(seats: list[int]) -> str:
    return ", ".join(map(str, seats)) or "none"
