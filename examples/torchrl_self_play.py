"""Self-play with TorchRL's PPO on the PettingZoo environment. Needs `pip install torchrl`."""

import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss

import mutant_env
from mutant_env import Floats, Ints, Masks
from mutant_experiments import Standings, tournament

# A small game, which is learnt in a few minutes. Rules() is the printed one.
RULES = mutant_env.Rules(walls_per_vat=2, mutants_to_win=1)
OBSERVATION_KEY = ("observation", "observation")


class NetworkAgent(mutant_env.CheckedAgent):
    """The policy network as an agent for tournaments."""

    def __init__(self, network: torch.nn.Module) -> None:
        super().__init__(RULES)
        self.network = network

    @torch.no_grad()
    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Sample a legal action for each row from the policy."""
        logits = self.network(torch.tensor(observations))
        actions: Ints = MaskedCategorical(logits, mask=torch.tensor(masks) > 0).sample().numpy()
        return actions


def collect_episode(env: PettingZooWrapper, actor: ProbabilisticActor) -> TensorDict:
    """Play one game, and return its decisions, each with its seat's final reward as the target."""

    def policy(step: TensorDict) -> TensorDict:
        actor(step["seats"])
        return step

    rollout = env.rollout(10_000, policy)
    seats = rollout["seats"]
    seats["value_target"] = rollout["next", "seats", "reward"].sum(0).expand(*seats.shape, 1)
    # TorchRL has a row for every seat at every step; "mask" marks the one that acted.
    decisions: TensorDict = seats[seats["mask"] & (seats["action_mask"].sum(-1) > 1)]
    return decisions


def main(updates: int = 30, games: int = 16) -> Standings:
    """Train for this many updates of `games` games each, and then evaluate in a tournament."""
    torch.manual_seed(0)
    aec = mutant_env.env(rules=RULES)
    env = PettingZooWrapper(aec, group_map={"seats": aec.possible_agents}, use_mask=True, seed=0)
    observation_size = RULES.observation_space().shape[0]
    network = MLP(observation_size, RULES.action_count, num_cells=[64])
    actor = ProbabilisticActor(
        TensorDictModule(network, [OBSERVATION_KEY], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        default_interaction_type="random",
        return_log_prob=True,
    )
    critic = ValueOperator(MLP(observation_size, 1, num_cells=[64]), [OBSERVATION_KEY])
    ppo_loss = ClipPPOLoss(actor, critic, entropy_coeff=0.01)
    optimizer = torch.optim.Adam(ppo_loss.parameters(), 0.005)
    for _ in range(updates):
        with torch.no_grad():
            batch = TensorDict.cat([collect_episode(env, actor) for _ in range(games)])
            batch["advantage"] = batch["value_target"] - critic(batch)["state_value"]
        for _ in range(4):
            losses = ppo_loss(batch)
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimizer.step()
    return tournament({"mine": NetworkAgent(network), "random": "random"}, RULES, games=2000)


if __name__ == "__main__":
    print("Against random:", main().rates["mine"])
