"""The card game's rule switches. docs/rules.md explains each."""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

import numpy as np
import pydantic
from gymnasium.spaces import Box
from pydantic import BeforeValidator, Field, PlainSerializer, PlainValidator

from mutant_env.arrays import Floats
from mutant_env.mutants import layout, moves, rule_features, unwinnable
from mutant_env.mutants.card_kinds import (
    LETTER_BY_NAME,
    PRINTED_BEATS,
    Beats,
    parse_beats,
    parse_kinds,
)
from mutant_env.mutants.constants import (
    FEV,
    HUMAN,
    KINDS,
    MAX_CARDS,
    MAX_COUNT,
    MAX_PLAYERS,
    MAX_ROUNDS,
    MAX_SCORE,
    SLOTS,
)
from mutant_env.mutants.effect_model import Effects
from mutant_env.mutants.measures import MEASURES, tally_dtype
from mutant_env.parsing.error_messages import ErrorCollector, format_location, quote_value
from mutant_env.parsing.model import Integer, Model, RulesModel, lower_case, normalize_word
from mutant_env.protocol import GameMetadata, Measure, Role

# The switches that only an edition changes.
EDITION_SWITCHES = ("beats", "patchable", "reach", "effects")

CardCount = Annotated[Integer, Field(ge=0, le=MAX_CARDS)]
WallCount = Annotated[Integer, Field(ge=0, le=SLOTS)]
CountByKind = tuple[CardCount, CardCount, CardCount]
Positive = Annotated[Integer, Field(ge=1, le=MAX_COUNT)]
VatSize = Annotated[Integer, Field(ge=1, le=SLOTS)]
Rounds = Annotated[Integer, Field(ge=1, le=MAX_ROUNDS)]
_CARD_COUNT: pydantic.TypeAdapter[int] = pydantic.TypeAdapter(CardCount)
_CARD_FIELDS = {"H": "human", "G": "ghoul", "F": "fev"}
# The switches that take one count or one for each seat.
PER_SEAT_SWITCHES = (
    "starting_hand",
    "starting_walls",
    "hand_limit",
    "mutants_to_win",
    "walls_per_vat",
)


def _split_commas(value: Any) -> Any:
    """Read "0, 1" as [0, 1]."""
    return value.replace(",", " ").split() if isinstance(value, str) and "," in value else value


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | Mapping)


def _parse_teams(teams: Any) -> Any:
    """Read "2v2" as [0, 1, 0, 1]: the teams take seats in turn while they have members."""
    teams = _split_commas(teams)
    if teams is None or _is_list(teams):
        return teams
    if not re.fullmatch(r"\s*[1-9]\d?(\s*vs?\s*[1-9]\d?)+\s*", str(teams), re.IGNORECASE):
        raise ValueError(
            f"write team sizes like 2v2, one team number a seat, or none, not {quote_value(teams)}"
        )
    sizes = [int(size) for size in re.findall(r"\d+", teams)]
    return [
        team for member in range(max(sizes)) for team, size in enumerate(sizes) if member < size
    ]


def _count_or_per_seat_validator(count_type: Any) -> BeforeValidator:
    """Validate one count or a list of them. A union would report both of its readings."""
    single = pydantic.TypeAdapter(count_type)
    per_seat = pydantic.TypeAdapter(tuple[count_type, ...])

    def validate(value: Any) -> Any:
        value = _split_commas(value)
        return (per_seat if _is_list(value) else single).validate_python(value)

    return BeforeValidator(validate, json_schema_input_type=count_type | tuple[count_type, ...])


class _Deck(Model):
    """A deck that is written with the cards' names or letters."""

    human: CardCount
    ghoul: CardCount
    fev: CardCount

    @classmethod
    def resolve_aliases(cls, data: dict[str, Any]) -> dict[str, Any]:
        counts = {}
        for key, count in data.items():
            kind = _CARD_FIELDS[LETTER_BY_NAME[key]] if key in LETTER_BY_NAME else key
            if kind in counts:
                raise ValueError(f"it has two counts for {kind}")
            counts[kind] = count
        return counts


def _parse_deck(deck: Any) -> Any:
    """Read 20 as twenty of each kind, and {"H": 9, "Ghoul": 8, "FEV": 7} as those counts."""
    deck = _split_commas(deck)
    if isinstance(deck, Mapping):
        named = _Deck.model_validate(deck)
        return [named.human, named.ghoul, named.fev]
    if not _is_list(deck):
        return [_CARD_COUNT.validate_python(deck)] * KINDS
    counts = list(deck)
    if len(counts) != KINDS:
        raise ValueError(f"give three counts, for Human, Ghoul and FEV, not {len(counts)}")
    return counts


class Rules(RulesModel):
    """The rules of Making Mutants, frozen and validated. The defaults are the printed game.

    Each switch is a keyword, and then an attribute. docs/rules.md has the rules in full.

    Args:
        players: The number of seats, from 2 to 16. Left out, 2 or the size of `teams`.
        teams: A team number for each seat, or sizes such as "2v2", which seats the teams in
            turn. With None, everyone plays alone.
        deck: The counts of Human, Ghoul and FEV cards: a list of three, a dict by the cards'
            names or letters, or one count for all. Left out, max(20, 5 * players) of each.
        hand_limit: The size of a hand that draws no card: one count, or one for each seat. Left
            out, the number of players.
        starting_hand: The cards dealt to a seat: one count, or one for each seat.
        starting_walls: The walls dealt to a seat: one count, or one for each seat.
        mutants_to_win: The mutants that a side needs for each of its members: one count, or one
            for each seat. A side's goal is the sum of its members' counts.
        walls_per_vat: The walls that finish a vat, from 1 to 4: one count, or one for each seat.
        max_pushes: The most pushes in a turn, or None for no limit.
        max_rounds: The round limit, at which the game ends without a winner.
        truce_rounds: The rounds at the start in which nobody may push.
        mixing: Whether a turn has a mix phase.
        patching: Whether a Ghoul may replace a fallen wall that is `patchable`.
        assisting: Whether a teammate may add a card to a push.
        rotate_start: Whether each round is started by the next seat.
        finish_round: Whether the round is played out once a side reaches its goal.
        tie_break: With `finish_round`, "share" the win or "play_on" until one side leads.
        make_uses_all_fev: Whether making a mutant empties the vat.
        patch_saves_fev: Whether a patch keeps the vat's FEV from spilling.
        patch_stops_attacker: Whether a patch ends the attacker's pushing.
        draw_on_full_hand: Whether a full hand draws too, and then discards.
        visibility: "hidden", "team" (teammates see each other's cards) or "open".
        beats: For each card, the walls that it fells, as in {"G": "GF", "H": ""}. A card that is
            not named keeps its printed value.
        patchable: The kinds of fallen wall that a Ghoul may replace, as in "HGF".
        reach: The most places, either way round, between a seat and one that it pushes. With
            None, any opponent can be pushed.
        effects: Up to 16 rules of your own, each an `Effect` or a dict of its keys.

    Raises:
        RulesError: If a switch is unknown or the rules cannot be played, with a line for each
            mistake.

    Example:
        >>> rules = Rules(teams="2v2", deck={"Human": 20, "Ghoul": 25, "FEV": 20})
        >>> rules.players, rules.sides, rules.deck
        (4, (0, 1, 0, 1), (20, 25, 20))
    """

    game: ClassVar[str] = "mutants"
    environment: ClassVar[str] = "mutants-v0"
    observation_version: ClassVar[int] = layout.VERSION
    measures: ClassVar[tuple[Measure, ...]] = MEASURES
    metadata: ClassVar[GameMetadata] = GameMetadata(
        default_games=10_000,
        default_rules_name="printed",
        seats_play_in_order=True,
        stall_advice="Raise max_rounds, or try draw_on_full_hand.",
    )

    players: Annotated[Integer, Field(ge=2, le=MAX_PLAYERS)] = 2
    teams: Annotated[tuple[Integer, ...] | None, BeforeValidator(_parse_teams)] = None
    # Left out, `deck` and `hand_limit` follow from the number of players.
    deck: Annotated[CountByKind, BeforeValidator(_parse_deck)] = (20, 20, 20)
    hand_limit: Annotated[int | tuple[int, ...], _count_or_per_seat_validator(Positive)] = 2
    starting_hand: Annotated[int | tuple[int, ...], _count_or_per_seat_validator(CardCount)] = 1
    starting_walls: Annotated[int | tuple[int, ...], _count_or_per_seat_validator(WallCount)] = 0
    mutants_to_win: Annotated[int | tuple[int, ...], _count_or_per_seat_validator(Positive)] = 3
    walls_per_vat: Annotated[int | tuple[int, ...], _count_or_per_seat_validator(VatSize)] = SLOTS
    max_pushes: CardCount | None = None
    max_rounds: Rounds = 500
    truce_rounds: Annotated[Integer, Field(ge=0, le=MAX_ROUNDS)] = 0
    mixing: bool = True
    patching: bool = True
    assisting: bool = True
    rotate_start: bool = False
    finish_round: bool = False
    tie_break: Annotated[Literal["share", "play_on"], BeforeValidator(normalize_word)] = "share"
    make_uses_all_fev: bool = False
    patch_saves_fev: bool = True
    patch_stops_attacker: bool = False
    draw_on_full_hand: bool = False
    visibility: Annotated[Literal["hidden", "team", "open"], BeforeValidator(lower_case)] = "hidden"
    beats: Annotated[Beats, PlainValidator(parse_beats), PlainSerializer(dict)] = PRINTED_BEATS
    patchable: Annotated[str, BeforeValidator(parse_kinds)] = "H"
    reach: Annotated[Integer, Field(ge=1, le=MAX_PLAYERS)] | None = None
    effects: Effects = ()

    if TYPE_CHECKING:
        # Else a checker would refuse the other spellings that the fields take.
        def __init__(self, /, **switches: Any) -> None: ...

    @classmethod
    def merge_switches(cls, base: dict[str, Any], more: dict[str, Any]) -> dict[str, Any]:
        """Put one set of switches on another. New teams bring their own number of players."""
        if more.get("teams"):
            base = {name: value for name, value in base.items() if name != "players"}
        return base | more

    @classmethod
    def with_defaults(cls, data: dict[str, Any]) -> dict[str, Any]:
        """Derive `players`, `deck` and `hand_limit` where they were left out."""
        derived = ("players", "deck", "hand_limit")
        switches = {
            name: value for name, value in data.items() if value is not None or name not in derived
        }
        try:
            teams = _parse_teams(switches.get("teams"))
            players = int(switches.get("players", 2 if teams is None else len(teams)))
        except (TypeError, ValueError, OverflowError):
            return switches  # The field's own check will name the fault.
        clamped_players = min(max(players, 2), MAX_PLAYERS)
        deck = max(20, 5 * clamped_players)  # R17
        return {"players": players, "deck": deck, "hand_limit": clamped_players, **switches}

    @pydantic.field_validator("hand_limit", "mutants_to_win", "walls_per_vat")
    @classmethod
    def _merge_equal_counts(cls, counts: Any, info: pydantic.ValidationInfo) -> Any:
        """Make equal counts for all seats the one count, so that the rules are equal too (E1)."""
        if isinstance(counts, tuple) and counts == counts[:1] * info.data.get("players", 0):
            return counts[0] if counts else counts
        return counts

    @pydantic.model_validator(mode="after")
    def _refuse_unplayable(self) -> Self:
        mistakes = ErrorCollector()
        if self.tie_break != "share" and not self.finish_round:
            mistakes.add("tie_break needs finish_round: true; without it there are no ties")
        scores = any(effect.do == "score" for effect in self.effects)
        if (self.deck[HUMAN] == 0 or self.deck[FEV] == 0) and not scores:
            mistakes.add(f"deck {list(self.deck)} can never be won: a mutant takes an H and an F")
        with mistakes.collect():
            self._check_seats()
            self._check_deal()
        mistakes.raise_if_any()
        return self

    def _check_seats(self) -> None:
        mistakes = ErrorCollector()
        for name in ("teams", *PER_SEAT_SWITCHES):
            by_seat = getattr(self, name)
            if isinstance(by_seat, tuple) and len(by_seat) != self.players:
                mistakes.add(f"{name} has {len(by_seat)} seats, but players is {self.players}")
        if self.teams and max(self.sides) == 0:
            mistakes.add("teams puts every seat on one side; a game needs at least two sides")
        for index, effect in enumerate(self.effects):
            if effect.seats and max(effect.seats) >= self.players:
                mistakes.add(
                    f"there is no seat {quote_value(max(effect.seats))}; "
                    f"{self.players} players have seats 0 to {self.players - 1}",
                    f"{format_location(['effects', index])}: seats",
                )
        mistakes.raise_if_any()

    def _check_deal(self) -> None:
        gaps = [size - walls for size, walls in zip(self.vat_sizes, self.walls_dealt, strict=True)]
        if min(gaps) < 0:
            seat = gaps.index(min(gaps))
            whose = f" for seat {seat}" if isinstance(self.walls_per_vat, tuple) else ""
            raise ValueError(
                f"starting_walls deals {self.walls_dealt[seat]}, "
                f"but walls_per_vat is {self.vat_sizes[seat]}{whose}"
            )
        dealt = sum(self.starting_hands) + sum(self.walls_dealt)
        mutant_cost = min(gaps) + 2
        if sum(self.deck) < dealt + mutant_cost:
            raise ValueError(
                f"deck has {sum(self.deck)} cards, too few for the deal ({dealt}) "
                f"and one mutant with its vat ({mutant_cost})"
            )

    @property
    def sides(self) -> tuple[int, ...]:
        """Each seat's side, numbered from 0 in the order of their first seats."""
        if self.teams is None:
            return tuple(range(self.players))
        order = list(dict.fromkeys(self.teams))
        return tuple(map(order.index, self.teams))

    @property
    def side_count(self) -> int:
        """The number of teams, or of players where there are no teams."""
        return max(self.sides) + 1

    @property
    def goals(self) -> tuple[int, ...]:
        """For each seat, the mutants that its side needs."""
        sides, totals = self.sides, [0] * self.players
        for side, share in zip(sides, self.goal_shares, strict=True):
            totals[side] += share
        return tuple(totals[side] for side in sides)

    @property
    def goal_shares(self) -> tuple[int, ...]:
        """For each seat, its `mutants_to_win`, which it adds to its side's goal."""
        return self._by_seat(self.mutants_to_win)

    @property
    def hand_limits(self) -> tuple[int, ...]:
        """For each seat, the size of a full hand."""
        return self._by_seat(self.hand_limit)

    @property
    def vat_sizes(self) -> tuple[int, ...]:
        """For each seat, the walls that finish its vat."""
        return self._by_seat(self.walls_per_vat)

    @property
    def starting_hands(self) -> tuple[int, ...]:
        """For each seat, the cards dealt to its hand."""
        return self._by_seat(self.starting_hand)

    @property
    def walls_dealt(self) -> tuple[int, ...]:
        """For each seat, the walls dealt to it."""
        return self._by_seat(self.starting_walls)

    @property
    def action_count(self) -> int:
        """The size of the action space."""
        return moves.action_count(self.players)

    @property
    def tally(self) -> np.dtype[np.void]:
        """The record of counters that is kept for each game, with three for each effect."""
        return tally_dtype(len(self.effects))

    @property
    def mutants_upper_bound(self) -> int:
        """A bound on one seat's mutants: with `finish_round`, a side may pass its goal."""
        tie_break_rounds = self.max_rounds if self.tie_break == "play_on" else 0
        return max(self.goals) + self.players + tie_break_rounds + self._most_scored_by_effects()

    def _most_scored_by_effects(self) -> int:
        """Bound the mutants that effects give a seat from the round in which it nears its goal."""
        laps = layout.pushes_upper_bound(self.players) + 1
        in_a_turn = sum(
            (effect.count or 1) * (1 if effect.when in ("turn_starts", "make") else laps)
            for effect in self.effects
            if effect.do == "score"
        )
        rounds = self.max_rounds if self.tie_break == "play_on" else 1
        return min(in_a_turn * self.players * rounds, MAX_SCORE)

    def within_reach(self, seat: int, target: int) -> bool:
        """Return whether `reach` lets one seat push another.

        Args:
            seat: The attacker.
            target: The owner of the wall.

        Returns:
            True if they are at most `reach` places apart, either way round.
        """
        places = abs(seat - target)
        return self.reach is None or min(places, self.players - places) <= self.reach

    def observation_space(self) -> Box:
        """Return the Gymnasium space of one seat's observation.

        Returns:
            A flat float32 `Box`. docs/spaces.md gives its layout.
        """
        high = np.ones(layout.observation_size(self.players), np.float32)
        fields = layout.observation_fields(high)
        # A position may start at the bounds, so play needs room above them.
        fields["pushes"][...] = 2 * layout.pushes_upper_bound(self.players)
        further_rounds = self.max_rounds if self.tie_break == "play_on" else 1
        fields["mutants"][...] = self.mutants_upper_bound + further_rounds
        fields["mutants"][...] += self._most_scored_by_effects()
        for name in ("fev", "hand_size", "hand", "shown_cards"):
            fields[name][...] = sum(self.deck)
        return Box(np.zeros_like(high), high, dtype=np.float32)

    def state_space(self) -> Box:
        """Return the Gymnasium space of the global state, which a critic may see in training.

        Returns:
            A flat float32 `Box`, three entries longer than an observation.
        """
        high = np.concatenate([self.observation_space().high, np.ones(KINDS, np.float32)])
        return Box(np.zeros_like(high), high, dtype=np.float32)

    def roles(self) -> tuple[Role, ...]:
        """Return the roles that a balance study compares. The card game has none."""
        return ()

    def why_unwinnable(self) -> str | None:
        """Return why no side can win within `max_rounds`, or None if one can."""
        return unwinnable.why_unwinnable(self)

    def features(self) -> Floats:
        """Encode these rules as input for a network.

        Returns:
            A float32 array with entries from 0 to 1, of the same length for all rules.
            docs/spaces.md gives its layout.

        Example:
            >>> Rules().features().shape
            (1068,)
        """
        return rule_features.encode(self)

    def _by_seat(self, counts: int | tuple[int, ...]) -> tuple[int, ...]:
        return counts if isinstance(counts, tuple) else (counts,) * self.players
