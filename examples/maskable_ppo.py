"""Stock MaskablePPO on the Gymnasium environment, and then a tournament. Needs `[train]`."""

import gymnasium
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from mutant_env import Rules
from mutant_experiments import Standings, tournament

# A small game, which is learnt in a minute. Rules() is the printed one.
RULES = Rules(walls_per_vat=2, mutants_to_win=1)


def main(steps: int = 40_000) -> Standings:
    """Train for this many steps against a random opponent, and then evaluate in a tournament."""
    envs = make_vec_env(lambda: gymnasium.make("mutant_env/Mutants-v0", rules=RULES), 16, seed=0)
    model = MaskablePPO(
        "MlpPolicy", envs, n_steps=64, batch_size=256, n_epochs=4, learning_rate=0.002, gamma=1.0,
        ent_coef=0.02, seed=0, device="cpu",
    )  # fmt: skip
    model.learn(steps)
    # A file from `model.save` can be entered too, here or on the command line.
    return tournament({"mine": model, "random": "random"}, RULES, games=2000)


if __name__ == "__main__":
    print("Against random:", main().rates["mine"])
