"""Sums and softmaxes over ragged tensors, in which an id says which segment an entry is in."""

from torch import Tensor


def segment_sum(values: Tensor, segment_ids: Tensor, count: int) -> Tensor:
    """Sum the `values` that share a segment id, giving a tensor of shape (count,)."""
    return values.new_zeros(count).scatter_add(0, segment_ids, values)


def segment_log_softmax(logits: Tensor, segment_ids: Tensor, count: int) -> Tensor:
    """Apply a log-softmax to each set of `logits` that share a segment id."""
    maxima = logits.new_zeros(count).scatter_reduce(
        0, segment_ids, logits.detach(), "amax", include_self=False
    )
    logits = logits - maxima.gather(0, segment_ids)
    return logits - segment_sum(logits.exp(), segment_ids, count).gather(0, segment_ids).log()
