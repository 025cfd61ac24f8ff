"""Let a language model play. Any function from a prompt to a reply can play either game.

    pip install transformers torch
    python examples/language_model.py HuggingFaceTB/SmolLM2-135M-Instruct --games 2 --max-rounds 4

For a model behind an API, pass your own function to `evaluate`, with as many games at once as
the service will take.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from scipy.stats import binomtest

import mutant_agents
from mutant_env import IllegalMoveError, Player, Rules, View, rules_text, wasteland

Ask = Callable[[str], str]
GAMES = {"mutants": Rules, "wasteland": wasteland.Rules, "wasteland-v1": wasteland.RulesV1}


class LanguagePlayer(Player):
    """A player that prompts a model, and counts its decisions and invalid replies in `counts`.

    It asks once more after an invalid reply. After a second, it plays a random legal move.
    """

    def __init__(self, ask: Ask, counts: Counter[str]) -> None:
        self.ask = ask
        self.counts = counts

    def choose(self, view: View) -> str:
        """Prompt the model with the rules and the decision, and return the move that it names."""
        self.counts["decisions"] += 1
        prompt = f"{rules_text(view.rules)}\n\n{view.text}"
        for _ in range(2):
            reply = self.ask(prompt)
            self.counts["replies"] += 1
            try:
                return view.move(reply)
            except IllegalMoveError as error:
                self.counts["invalid"] += 1
                prompt += f"\n\nYour reply was refused: {error}."
        self.counts["random"] += 1
        return str(view.random.choice(view.legal_moves))


def evaluate(
    ask: Ask, rules: Any, opponent: Any = "random", games: int = 20, at_once: int = 8
) -> Counter[str]:
    """Play a model against an opponent. Game n is deal n, with the model in seat n % players.

    Args:
        ask: A function from a prompt to the model's reply.
        rules: The rules of either game.
        opponent: The agent in all the other seats, in any form that `mutant_agents.load` takes.
        games: How many games to play.
        at_once: How many games run at once. Each has a thread, from which it calls `ask`.

    Returns:
        Counts of "games", "wins", "unfinished" games, "decisions", "replies", "invalid" replies
        and "random" moves.
    """
    opponent = mutant_agents.load(opponent, rules)  # Once, as threads must not run a file together.

    def play(deal: int) -> Counter[str]:
        counts = Counter(games=1)
        seat = deal % rules.players
        agents = [opponent] * rules.players
        agents[seat] = lambda: LanguagePlayer(ask, counts)
        winners = mutant_agents.play_game(agents, rules, deal).winners
        counts.update(wins=int(seat in winners), unfinished=int(not winners))
        return counts

    with ThreadPoolExecutor(at_once) as pool:
        return sum(pool.map(play, range(games)), Counter[str]())


def summary(counts: Counter[str]) -> str:
    """Report the counts from `evaluate`, with a confidence interval for the win rate."""
    low, high = binomtest(counts["wins"], counts["games"]).proportion_ci()
    return (
        f"Won {counts['wins']} of {counts['games']} games (95% interval {low:.0%} to {high:.0%}); "
        f"{counts['unfinished']} were unfinished.\n"
        f"{counts['invalid']} of {counts['replies']} replies were invalid, and {counts['random']} "
        f"of {counts['decisions']} moves were therefore made at random."
    )


def local_model(name: str) -> Ask:
    """Load a chat model from the Hugging Face hub or a folder. It replies by greedy decoding."""
    from transformers import pipeline

    chat = pipeline("text-generation", name, dtype="float32")  # Half precision is slow on a CPU.

    def ask(prompt: str) -> str:
        (answer,) = chat([{"role": "user", "content": prompt}], max_new_tokens=24, do_sample=False)
        return str(answer["generated_text"][-1]["content"])

    return ask


def main() -> None:
    """Evaluate the model that the command line names."""
    parser = argparse.ArgumentParser(description="Let a local chat model play.")
    parser.add_argument("model")
    parser.add_argument("--game", choices=GAMES, default="mutants")
    parser.add_argument("--opponent", default="random")
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--max-rounds", type=int, default=40, help="Weak play seldom ends a game.")
    args = parser.parse_args()
    rules = GAMES[args.game](max_rounds=args.max_rounds)
    # One at a time: a local model already uses every core.
    print(summary(evaluate(local_model(args.model), rules, args.opponent, args.games, 1)))


if __name__ == "__main__":
    main()
