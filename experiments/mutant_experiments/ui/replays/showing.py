"""A replay as a page or as a GIF."""

import base64
import io
from pathlib import Path

import jinja2
from PIL import Image

from mutant_env import InputError, games
from mutant_env.protocol import Scene
from mutant_experiments.ui.saved_games import Replay
from mutant_experiments.ui.table.pages import has_table, replay_page

MAX_FRAMES = 1000
_LAST_SECONDS = 4


def as_page(replay: Replay, seat: int | None) -> str:
    """With a seat, the page holds nothing but what that seat saw.

    A game that has a table to play at is shown on it. Any other is shown as pictures.
    """
    rules = replay.game.rules
    if has_table(rules):
        return replay_page(rules, replay.deal, replay.moves, replay.agents, seat)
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


def _scenes(replay: Replay, seat: int | None) -> list[Scene]:
    return list(games.scenes(replay.game.rules, replay.deal, replay.moves, seat))


def _frame(scene: Scene) -> Image.Image:
    return Image.fromarray(scene.draw()).quantize(128, Image.Quantize.FASTOCTREE)


def _as_png(scene: Scene) -> str:
    file = io.BytesIO()
    _frame(scene).save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode()
