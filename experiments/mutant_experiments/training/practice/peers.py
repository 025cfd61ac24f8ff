"""A practised agent's peers: other agents of its league, which its checkpoint keeps for studies.

A study seats each peer against itself, to see if a verdict also holds at other practised tables.
"""

from collections.abc import Mapping

from mutant_agents.checkpoint import Checkpoint
from mutant_agents.networks.agent import Weights

# The role of their tensor file, in which a tensor's name is "PEER/NAME".
_ROLE = "peers"
# The agent before each of its last two rounds, and the two final exploiters.
_MOST_PEERS = 4


def peer_tensors(peers: Mapping[str, Weights]) -> dict[str, Weights]:
    """Return the latest of these peers as one tensor file of a checkpoint, under its role."""
    latest = list(peers)[-_MOST_PEERS:]
    return {_ROLE: {f"{peer}/{key}": each for peer in latest for key, each in peers[peer].items()}}


def read_peers(checkpoint: Checkpoint) -> dict[str, Weights]:
    """Return the weights of a checkpoint's peers, if it has any, in the order of their names."""
    peers: dict[str, Weights] = {}
    if _ROLE in checkpoint.files:
        for name, tensor in checkpoint.tensors(_ROLE).items():
            peer, _, key = name.partition("/")
            peers.setdefault(peer, {})[key] = tensor
    return {peer: peers[peer] for peer in sorted(peers)}
