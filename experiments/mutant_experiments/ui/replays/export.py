"""Export a replay as an HTML page, as the output of a notebook's cell, as a GIF or as text."""

import html
import io

from mutant_env import InputError, Rules, new_game
from mutant_env.errors import printable
from mutant_env.games import GAMES
from mutant_experiments.reports.formatting import outcome_text
from mutant_experiments.runs.saved_games import Replay
from mutant_experiments.ui import slides
from mutant_experiments.ui.reviews.review import review_seats
from mutant_experiments.ui.table.pages import replay_file

MAX_FRAMES = 1000
_LAST_FRAME_SECONDS = 4
_MAX_REVIEWS = 4
_CELL_HEIGHT_PIXELS = 740


def as_page(replay: Replay, seat: int | None, review: bool) -> str:
    """Render a replay as one HTML file. With a seat, it holds only what that seat saw.

    The card game is shown on its table, and any other game as pictures.
    """
    rules = replay.game.rules
    if isinstance(rules, Rules):
        seats = _reviewed_seats(replay) if seat is None else [seat]
        return replay_file(replay, seat, review_seats(replay, seats) if review else {})
    return slides.slides_page(replay, seat)


def as_notebook_html(replay: Replay) -> str:
    """Render a replay for a notebook's cell: its page in a frame, or an outside game as text.

    The page has no review, since that takes seconds. The sandbox keeps the page's styles, keys and
    scripts apart from the notebook's.
    """
    if replay.game.rules.game not in GAMES:
        style = f"max-height: {_CELL_HEIGHT_PIXELS}px; overflow: auto"
        return f'<pre style="{style}">{html.escape(as_text(replay, None))}</pre>'
    page = html.escape(as_page(replay, None, review=False))
    # A viewer that does not trust the notebook removes the frame, and shows only this caption.
    caption = printable(f"Replay of deal {replay.deal}: {_seats_text(replay)}.")
    # The button that closes the rules is in a form.
    return (
        f'<iframe title="Replay" sandbox="allow-scripts allow-forms" srcdoc="{page}" '
        f'width="100%" height="{_CELL_HEIGHT_PIXELS}" style="border: 0"></iframe>'
        f"<p>{html.escape(caption)}</p>"
    )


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
    # The deal would give every card away.
    view = f"deal {replay.deal}" if seat is None else f"as seat {seat} saw it"
    game = new_game(rules, replay.deal)
    blocks = [f"{rules.environment}, {view}: {_seats_text(replay)}.", game.render(seat)]
    entries = (each for each in replay.game.log(seat, open_cards=seat is None) if each.move)
    for number, (move, entry) in enumerate(zip(replay.moves, entries, strict=True), start=1):
        game.play(move)
        blocks.append(f"Move {number}, {entry}\n{game.render(seat)}")
    blocks.append(replay.forfeit_text(seat) or outcome_text(game))
    return printable("\n\n".join(blocks)) + "\n"


def _seats_text(replay: Replay) -> str:
    return ", ".join(f"seat {number} is {name}" for number, name in enumerate(replay.agents))


def _reviewed_seats(replay: Replay) -> list[int]:
    """Choose the seats to review: all, or at a large table the people's or the author's.

    Each review takes seconds.
    """
    if (players := replay.game.rules.players) <= _MAX_REVIEWS:
        return list(range(players))
    author = [] if replay.opening_seat is None else [replay.opening_seat]
    return sorted({*replay.people, *author}) or [0]
