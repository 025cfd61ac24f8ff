"""Where torch computes."""

import contextlib
from collections.abc import Iterator

import loky

from mutant_env import InputError
from mutant_env.errors import needs_extra

with needs_extra("train"):
    import torch


def find_device(device: str) -> str:
    """What `training.device` means on this machine. SB3 would take the CPU without a word."""
    gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
    here = ["cpu", *(f"cuda:{number}" for number in range(gpus))]
    if gpus:
        here.append("cuda")
    if torch.backends.mps.is_available():
        here.append("mps")
    if device == "auto":
        return "cuda" if gpus else "cpu"
    if device not in here:
        raise InputError(f"training.device is {device}, but torch finds only {', '.join(here)}")
    return device


def check_device(device: str, on_ray: bool) -> None:
    """A Ray node looks for its own device, which this machine need not have."""
    if not on_ray:
        find_device(device)
    elif device.startswith("cuda:"):
        raise InputError(f"Ray gives each training a GPU, so use the device cuda, not {device}")


@contextlib.contextmanager
def torch_threads(threads: int) -> Iterator[None]:
    usual = torch.get_num_threads()
    torch.set_num_threads(threads or loky.cpu_count())
    try:
        yield
    finally:
        torch.set_num_threads(usual)
