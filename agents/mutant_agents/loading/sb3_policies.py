"""Policies trained with stock Stable-Baselines3 or sb3-contrib. This module imports torch."""

import copy
import dataclasses
import io
import json
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from mutant_agents.loading.sb3_normalization import Normalized, NormalizedError, check_saved
from mutant_agents.networks.agent import sample_actions
from mutant_env import CheckedAgent, InputError
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.errors import SpaceMismatchError, needs_extra
from mutant_env.parsing.input_files import MAX_RECORD_BYTES
from mutant_env.protocol import GameRules

with needs_extra("train"):
    import torch
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
    from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
    from stable_baselines3.common.policies import ActorCriticPolicy
    from stable_baselines3.dqn.policies import DQNPolicy

MAX_UNPACKED_BYTES = 2**30
_POLICIES: dict[str, Any] = {
    "sb3_contrib.common.maskable.policies": MaskableActorCriticPolicy,
    "stable_baselines3.common.policies": ActorCriticPolicy,
    "stable_baselines3.dqn.policies": DQNPolicy,
}
# Keys of `policy_kwargs` that change only how a policy trains.
_TRAINING_KEYS = {"optimizer_class", "optimizer_kwargs", "ortho_init", "log_std_init"}


class PolicyAgent(CheckedAgent):
    """An agent that plays an SB3 policy as it played in training, by sampling its actions.

    A policy that knows no masks learnt that an illegal action plays the first legal one, so the
    same happens here.
    """

    def __init__(self, rules: GameRules, policy: Any, seed: int = 0) -> None:
        super().__init__(rules, seed)
        self._normalized = policy if isinstance(policy, Normalized) else None
        policy = self._normalized.network if self._normalized else policy
        if isinstance(policy, RecurrentActorCriticPolicy):
            raise InputError("a recurrent policy needs a memory for each game; wrap it in a Player")
        _check_spaces(rules, policy.observation_space.shape, getattr(policy.action_space, "n", 0))
        self._policy = policy

    @torch.no_grad()
    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Return an action for each row. A DQN policy takes its greedy one."""
        policy = self._policy
        policy.set_training_mode(False)
        if self._normalized:
            observations = self._normalized.normalize(observations)
        if isinstance(policy, MaskableActorCriticPolicy | ActorCriticPolicy):
            distribution: Any = policy.get_distribution(policy.obs_to_tensor(observations)[0])
            is_maskable = isinstance(policy, MaskableActorCriticPolicy)
            allowed = masks if is_maskable else np.ones_like(masks)
            logits = distribution.distribution.logits.float().cpu()
            probabilities = logits.masked_fill(torch.from_numpy(allowed == 0), -np.inf).softmax(
                dim=1
            )
            actions = sample_actions(probabilities.numpy(), allowed, seeds)
        else:
            actions = policy.predict(observations, deterministic=True)[0]
        return np.where(masks[np.arange(len(masks)), actions], actions, masks.argmax(axis=1))


def inference_copy(policy: Any) -> Any:
    """Copy a policy as its file would hold it: on the CPU, and with nothing left of its training.

    A custom policy that cannot be copied is returned as it is.
    """
    if isinstance(policy, Normalized):
        return dataclasses.replace(policy, network=inference_copy(policy.network))
    # After an update, the action distribution holds tensors of the autograd graph, which torch
    # refuses to copy. The memo puts None in their place.
    distribution = getattr(getattr(policy, "action_dist", None), "distribution", None)
    memo = {id(distribution): None, id(getattr(policy, "optimizer", None)): None}
    try:
        return copy.deepcopy(policy, memo).cpu()
    except (RuntimeError, TypeError):
        return policy


def read_policy(path: Path, rules: GameRules) -> Any:
    """Rebuild the MLP policy in a file from `model.save`, without running the pickles in it.

    Raises:
        InputError: The file is damaged or too large, holds another kind of policy, was trained on
            normalised observations, or has other spaces than the rules.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError("it unpacks to more than the limit of 1 GiB")
            if archive.getinfo("data").file_size > MAX_RECORD_BYTES:
                raise ValueError("its settings are larger than the limit of 32 MiB")
            data = json.loads(archive.read("data"))
            tensors = io.BytesIO(archive.read("policy.pth"))
        policy_class = _POLICIES.get(data["policy_class"]["__module__"])
        policy_kwargs = data["policy_kwargs"]
        if policy_class is None:
            raise ValueError(f"its policy comes from {data['policy_class']['__module__']}")
        _check_spaces(rules, data["observation_space"]["_shape"], int(data["action_space"]["n"]))
        check_saved(data, str(path))
        weights = torch.load(tensors, map_location="cpu", weights_only=True)
        if not all(tensor.isfinite().all() for tensor in weights.values()):
            raise ValueError("it holds weights that are not finite")
        with torch.random.fork_rng([]):
            spaces = rules.observation_space(), Discrete(rules.action_count)
            policy = policy_class(*spaces, np.abs, **_architecture(policy_kwargs, weights))
        policy.load_state_dict(weights)
    except NormalizedError:
        raise
    except SpaceMismatchError as error:
        raise SpaceMismatchError(f"{path}: {error}") from None
    except zipfile.BadZipFile:
        raise InputError(
            f"cannot read {path}: it is damaged, or is not a zip file. Save or copy the model again"
        ) from None
    except Exception as error:
        raise InputError(
            f"cannot read {path} as a stock MlpPolicy of PPO, A2C, DQN or MaskablePPO "
            f"({type(error).__name__}: {str(error).partition(chr(10))[0][:200]}). Other models "
            "need their pickles run. If you trust the file, load it in a Python file of your own, "
            "as in `agent = MaskablePPO.load(...)`, and enter that file"
        ) from None
    return policy


def _architecture(options: dict[str, Any], weights: dict[str, Any]) -> dict[str, Any]:
    """Return the arguments that rebuild a policy's network, from its options and weights.

    SB3 writes a readable copy of each option beside its pickle, and the layers' widths follow from
    the weights.
    """

    def widths(network: str) -> list[int]:
        return [
            len(bias)
            for name, bias in weights.items()
            if re.fullmatch(network + r"\.\d+\.bias", name)
        ]

    options_set = {key for key in options if key[0] != ":"}
    if unsupported := options_set - _TRAINING_KEYS - {"net_arch", "activation_fn"}:
        raise ValueError(f"it sets {', '.join(sorted(unsupported))}")
    layers = {"pi": widths("mlp_extractor.policy_net"), "vf": widths("mlp_extractor.value_net")}
    arguments: dict[str, Any] = {
        "net_arch": layers if "action_net.bias" in weights else widths("q_net.q_net")[:-1]
    }
    if activation := options.get("activation_fn"):
        name = re.fullmatch(r"<class 'torch\.nn\.modules\.activation\.([A-Z]\w+)'>", activation)
        if name is None:
            raise ValueError(f"its activation is {activation}")
        arguments["activation_fn"] = getattr(torch.nn.modules.activation, name[1])
    return arguments


def _check_spaces(rules: GameRules, shape: Any, actions: int) -> None:
    expected = rules.observation_space().shape, rules.action_count
    if (actual := (tuple(shape or ()), int(actions))) != expected:
        raise SpaceMismatchError(
            f"the policy has observations of shape {actual[0]} and {actual[1]} actions, "
            f"but {rules.players} players need {expected[0]} and {expected[1]}"
        )
