from mutant_env import Player, Rules
from mutant_env.agent_api.player import PlayerAgent
from mutant_env.envs.player_batch import make_batch


class LastMovePlayer(Player):
    def choose(self, view):
        return view.legal_moves[-1]


def test_a_row_falls_idle_after_a_game_with_more_moves_than_passes_can_have():
    rules, agents = Rules(max_rounds=2), [PlayerAgent(lambda seed: LastMovePlayer())]
    batch, ended = make_batch(agents, rules, 2, deals=[0, 1, 2]), 0
    while not batch.done:
        rows = batch.active
        ended += len(batch.step(batch.ask(agents[0], rows), rows).games)
    assert ended == 3
