"""The device and the number of threads that torch trains with."""

import contextlib
from collections.abc import Iterator

import loky

from mutant_env import InputError
from mutant_env.errors import needs_extra

with needs_extra("train"):
    import torch


def find_device(device: str) -> str:
    """Resolve the key `training.device` to a torch device on this machine.

    Raises:
        InputError: If the device is missing. SB3 would silently fall back on the CPU.
    """
    gpu_count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    available = ["cpu", *(f"cuda:{number}" for number in range(gpu_count))]
    if gpu_count:
        available.append("cuda")
    if torch.backends.mps.is_available():
        available.append("mps")
    if device == "auto":
        return "cuda" if gpu_count else "cpu"
    if device not in available:
        raise InputError(
            f"training.device is {device}, but torch finds only {', '.join(available)}"
        )
    return device


def check_device(device: str, on_ray: bool) -> None:
    """Raise `InputError` if a training could not use this device.

    A Ray node looks for its own device, which this machine need not have.
    """
    if not on_ray:
        find_device(device)
    elif device.startswith("cuda:"):
        raise InputError(f"Ray gives each training a GPU, so use the device cuda, not {device}")


@contextlib.contextmanager
def torch_threads(threads: int) -> Iterator[None]:
    """Set torch's number of threads inside the block. 0 means one for each core."""
    previous = torch.get_num_threads()
    torch.set_num_threads(threads or loky.cpu_count())
    try:
        yield
    finally:
        torch.set_num_threads(previous)
