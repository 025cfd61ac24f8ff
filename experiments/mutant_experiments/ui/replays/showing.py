"""A replay as a page or as a GIF."""

import base64
import io
from pathlib import Path

import jinja2
from PIL import Image

from mutant_env import InputError, Rules, games
from mutant_env.protocol import Scene
from mutant_experiments.runs.saved_games import PERSON, Replay
from mutant_experiments.ui.reviews.at_once import review_seats
from mutant_experiments.ui.table.pages import replay_file

MAX_FRAMES = 1000
_LAST_SECONDS = 4
_MOST_REVIEWS = 4


def as_page(replay: Replay, seat: int | None, review: bool) -> str:
    """With a seat, the page holds nothing but what that seat saw.

    The card game is shown on its table. Any other is shown as pictures.
    """
    rules = replay.game.rules
    if isinstance(rules, Rules):
        seats = _reviewed_seats(replay) if seat is None else [seat]
        return replay_file(replay, seat, review_seats(replay, seats) if review else {})
    slides = [{"lines": scene.lines, "picture": _as_png(scene)} for scene in _scenes(replay, seat)]
    source = Path(__file__).with_name("slides.html").read_text(encoding="utf-8")
    page = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined).from_string(source)
    return page.render(
        environment=rules.environment, agents=replay.agents, seat=seat, slides=slides
    )


def as_gif(replay: Replay, seat: int | None) -> bytes:
    scenes = _scenes(replay, seat)
    if len(scenes) > MAX_FRAMES:
        raise InputError(f"a GIF takes up to {MAX_FRAMES} frames, not {len(scenes)}; make a page")
    seconds = [scene.seconds for scene in scenes[:-1]] + [_LAST_SECONDS]
    (first, *rest), file = map(_frame, scenes), io.BytesIO()
    durations = [round(1000 * each) for each in seconds]
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()


def _reviewed_seats(replay: Replay) -> list[int]:
    """Each takes seconds, so a large table has only the person's, or else the first."""
    if (players := replay.game.rules.players) <= _MOST_REVIEWS:
        return list(range(players))
    return [replay.agents.index(PERSON) if PERSON in replay.agents else 0]


def _scenes(replay: Replay, seat: int | None) -> list[Scene]:
    return list(games.scenes(replay.game.rules, replay.deal, replay.moves, seat))


def _frame(scene: Scene) -> Image.Image:
    return Image.fromarray(scene.draw()).quantize(128, Image.Quantize.FASTOCTREE)


def _as_png(scene: Scene) -> str:
    file = io.BytesIO()
    _frame(scene).save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode()
