"""Render a replay as a page of pictures, which works for any game."""

import base64
import io
from pathlib import Path

import jinja2
from PIL import Image

from mutant_env import games
from mutant_env.protocol import Scene
from mutant_experiments.runs.saved_games import Replay


def slides_page(replay: Replay, seat: int | None) -> str:
    """Render a replay as one HTML file, from a seat's view or, for None, with everything open."""
    slides = [_slide(scene) for scene in scenes(replay, seat)]
    source = Path(__file__).with_name("slides.html").read_text(encoding="utf-8")
    page = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined).from_string(source)
    environment = replay.game.rules.environment
    return page.render(
        environment=environment,
        agents=replay.agents,
        seat=seat,
        slides=slides,
        forfeit=replay.forfeit_text(seat),
    )


def scenes(replay: Replay, seat: int | None) -> list[Scene]:
    """Return a replay's scenes, from a seat's view or, for None, with everything open."""
    return list(games.replay_scenes(replay.game.rules, replay.deal, replay.moves, seat))


def frame(scene: Scene) -> Image.Image:
    """Draw a scene with a palette of 128 colours, which keeps pages and GIFs small."""
    return Image.fromarray(scene.draw()).quantize(128, Image.Quantize.FASTOCTREE)


def _slide(scene: Scene) -> dict[str, object]:
    """Return a scene's data for the page. `focus` is the pixel that a small screen scrolls to."""
    focus = getattr(scene.draw, "focus", (0, 0))
    return {"lines": scene.lines, "picture": _as_png(scene), "focus": focus}


def _as_png(scene: Scene) -> str:
    file = io.BytesIO()
    frame(scene).save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode()
