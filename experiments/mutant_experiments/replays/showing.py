"""A replay as a page or as a GIF."""

import io
from typing import Any

from PIL import Image

from mutant_env import Game, InputError
from mutant_env.mutants.picture import as_picture
from mutant_env.mutants.telling import scenes
from mutant_experiments.replays.files import Replay
from mutant_experiments.table.pages import replay_page, table_facts

MAX_FRAMES = 1000
# In milliseconds: for a move, for a wall that is turned up, and for the end.
_MOVE, _PUSH, _END = 700, 1500, 4000


def as_page(replay: Replay, seat: int | None) -> str:
    """With a seat, the page holds nothing but what that seat saw."""
    readers = [None, *range(replay.game.rules.players)] if seat is None else [seat]
    views = [{"seat": reader, "scenes": _all_scenes(replay, reader)} for reader in readers]
    return replay_page({"table": table_facts(replay.game.rules, replay.agents), "views": views})


def as_gif(replay: Replay, seat: int | None) -> bytes:
    told, rules = _all_scenes(replay, seat), replay.game.rules
    if len(told) > MAX_FRAMES:
        raise InputError(f"a GIF takes up to {MAX_FRAMES} moves, not {len(told)}; make a page")
    frames = [
        Image.fromarray(as_picture(rules, s["position"], s["text"], s["turned_up"])).quantize(
            128, Image.Quantize.FASTOCTREE
        )
        for s in told
    ]
    durations, file = [_PUSH if s["turned_up"] else _MOVE for s in told[:-1]] + [_END], io.BytesIO()
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    return file.getvalue()


def _all_scenes(replay: Replay, reader: int | None) -> list[dict[str, Any]]:
    start = Game(replay.game.rules, replay.deal).position(reader)
    deal = {"moves": 0, "round": 1, "text": "The cards are dealt.", "turned_up": None}
    return [deal | {"position": start}, *scenes(replay.game, reader)]
