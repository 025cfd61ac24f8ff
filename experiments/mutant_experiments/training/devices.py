"""Where torch computes."""

import contextlib
from collections.abc import Iterator

from mutant_env import InputError
from mutant_env.errors import needs_extra

with needs_extra("train"):
    import torch


def check_device(device: str) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("training.device is cuda, but torch finds no GPU; use auto")


@contextlib.contextmanager
def torch_threads(threads: int) -> Iterator[None]:
    usual = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(usual)
