"""Training with MaskablePPO. This package needs the `train` extra."""

from mutant_env.errors import needs_extra

with needs_extra("train"):
    import sb3_contrib  # noqa: F401
    import tensorboard  # noqa: F401
