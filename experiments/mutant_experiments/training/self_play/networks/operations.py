"""The operations that take most of the expert network's time, written with torch's own.

`CompiledOperations` overrides them for a CPU thread or two. All give the same results and
gradients, up to rounding.
"""

from collections.abc import Sequence

import llvmlite.binding
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, pad

# oneDNN compiles a bfloat16 product for each shape, so the rows are padded to a multiple of this.
_BFLOAT16_ROWS = 128


class Operations:
    """Computes in float32, on any device and any number of threads."""

    def linear(self, parts: Sequence[Tensor], weight: Tensor, bias: Tensor, relu: bool) -> Tensor:
        """Return `cat(parts, dim=1) @ weight.T + bias`, or its ReLU.

        An input in parts spares the joining, and the gradient of any part that needs none.
        """
        result, widths = bias, [part.shape[1] for part in parts]
        for part, columns in zip(parts, weight.split(widths, dim=1), strict=True):  # type: ignore[no-untyped-call]
            result = torch.addmm(result, part, columns.T)
        return result.relu_() if relu else result

    def pool(self, features: Tensor, rows: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
        """Return the mean and the maximum of each of G groups of rows, or zeros for an empty one.

        Args:
            features: (N, width). The outputs of a ReLU.
            rows: The rows of the first group, then those of the second, and so on.
            sizes: (G,). How many rows each group has.
        """
        starts = sizes.cumsum(0) - sizes
        return (
            embedding_bag(rows, features, starts, mode="mean"),
            embedding_bag(rows, features, starts, mode="max"),
        )

    def row_dots(
        self, left: Tensor, left_rows: Tensor, right: Tensor, right_rows: Tensor
    ) -> Tensor:
        """Return the dot product of `left[left_rows[i]]` and `right[right_rows[i]]`, for each i."""
        return (left.index_select(0, left_rows) * right.index_select(0, right_rows)).sum(dim=1)


class Bfloat16Operations(Operations):
    """Computes the ReLU layers in bfloat16. The weights and all other work stay in float32."""

    def linear(self, parts: Sequence[Tensor], weight: Tensor, bias: Tensor, relu: bool) -> Tensor:
        """Apply a ReLU layer to rounded copies of its inputs and weights."""
        # The other layers are small, and a rounded logit would be off by up to several percent.
        if not relu:
            return super().linear(parts, weight, bias, relu)
        rows = len(parts[0])
        padded = [pad(part.bfloat16(), (0, 0, 0, -rows % _BFLOAT16_ROWS)) for part in parts]
        return super().linear(padded, weight.bfloat16(), bias.bfloat16(), relu)[:rows].float()


def has_bfloat16(device: str) -> bool:
    """Return whether a device has instructions for bfloat16. Emulating them is very slow."""
    if device == "cpu":
        return bool(llvmlite.binding.get_host_cpu_features().get("avx512bf16"))
    # NVIDIA's GPUs have them from compute capability 8 on.
    return device.startswith("cuda") and torch.cuda.get_device_capability(device)[0] >= 8
