"""Export a replay as an HTML page, as a GIF or as text."""

import io

from mutant_env import InputError, Rules, new_game
from mutant_env.errors import printable
from mutant_experiments.reports.formatting import outcome_text
from mutant_experiments.runs.saved_games import Replay
from mutant_experiments.ui import slides
from mutant_experiments.ui.reviews.review import review_seats
from mutant_experiments.ui.table.pages import replay_file

MAX_FRAMES = 1000
_LAST_FRAME_SECONDS = 4
_MAX_REVIEWS = 4


def as_page(replay: Replay, seat: int | None, review: bool) -> str:
    """Render a replay as one HTML file. With a seat, it holds only what that seat saw.

    The card game is shown on its table, and any other game as pictures.
    """
    rules = replay.game.rules
    if isinstance(rules, Rules):
        seats = _reviewed_seats(replay) if seat is None else [seat]
        return replay_file(replay, seat, review_seats(replay, seats) if review else {})
    return slides.slides_page(replay, seat)


def as_gif(replay: Replay, seat: int | None) -> bytes:
    """Render a replay as a looping GIF, with one frame for each scene."""
    scenes = slides.scenes(replay, seat)
    if len(scenes) > MAX_FRAMES:
        raise InputError(f"a GIF takes up to {MAX_FRAMES} frames, not {len(scenes)}; make a page")
    seconds = [scene.seconds for scene in scenes[:-1]] + [_LAST_FRAME_SECONDS]
    first, *rest = map(slides.frame, scenes)
    file = io.BytesIO()
    durations = [round(1000 * duration) for duration in seconds]
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()


def as_text(replay: Replay, seat: int | None) -> str:
    """Write a replay as each move and the position after it: all open, or as one seat saw them."""
    rules = replay.game.rules
    seats = ", ".join(f"seat {number} is {name}" for number, name in enumerate(replay.agents))
    # The deal would give every card away.
    view = f"deal {replay.deal}" if seat is None else f"as seat {seat} saw it"
    game = new_game(rules, replay.deal)
    blocks = [f"{rules.environment}, {view}: {seats}.", game.render(seat)]
    entries = (each for each in replay.game.log(seat, open_cards=seat is None) if each.move)
    for number, (move, entry) in enumerate(zip(replay.moves, entries, strict=True), start=1):
        game.play(move)
        blocks.append(f"Move {number}, {entry}\n{game.render(seat)}")
    blocks.append(replay.forfeit_text(seat) or outcome_text(game))
    return printable("\n\n".join(blocks)) + "\n"


def _reviewed_seats(replay: Replay) -> list[int]:
    """Choose the seats to review: all, or at a large table the people's or the author's.

    Each review takes seconds.
    """
    if (players := replay.game.rules.players) <= _MAX_REVIEWS:
        return list(range(players))
    author = [] if replay.opening_seat is None else [replay.opening_seat]
    return sorted({*replay.people, *author}) or [0]
