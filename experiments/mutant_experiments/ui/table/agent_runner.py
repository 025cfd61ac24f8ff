"""Make the agents' moves in the background, so that pages see each one as it is made."""

import statistics
import sys
import threading
import time
import traceback
from collections.abc import Callable

from mutant_env.agent_api.player import must_pass
from mutant_env.protocol import PASS, Playable
from mutant_experiments.ui.table.hosted_game import HostedGame, SeatedAgent


class AgentRunner:
    """Asks agents in a thread that does not hold the table's lock while they think.

    Pages are answered meanwhile, and the host can replace an agent that never answers.

    Args:
        lock: The table's lock. Whoever calls a method must hold it.
        is_closing: Tells whether the server is stopping, after which no move is made.
    """

    def __init__(self, lock: threading.Lock, is_closing: Callable[[], bool]) -> None:
        self._condition = threading.Condition(lock)
        self._is_closing = is_closing
        # The agent whose answer is awaited. That of any other is dropped.
        self._awaited: SeatedAgent | None = None

    def run(self, game: HostedGame, timeout: float | None) -> None:
        """Let the agents move, and wait until they are done or `timeout` seconds have passed.

        Call it after each change to the table. The lock is released during the wait.
        """
        agent = game.next_agent()
        if agent is not self._awaited:
            self._awaited = agent
            self._condition.notify_all()
            if agent is not None:
                arguments = game, agent, game.copy_for_agent()
                threading.Thread(target=self._play_agents, args=arguments, daemon=True).start()
        self._condition.wait_for(lambda: self._awaited is None, timeout)

    def _play_agents(self, game: HostedGame, agent: SeatedAgent, position: Playable) -> None:
        while True:
            answer = _think(agent, position)
            with self._condition:
                if agent is not self._awaited:
                    return
                self._awaited = None
                self._condition.notify_all()
                if self._is_closing():
                    return
                if isinstance(answer, BaseException):
                    game.record_failure()
                    traceback.print_exception(answer, file=sys.stderr)
                    return
                game.make_agent_move(answer)
                if (following := game.next_agent()) is None:
                    return
                self._awaited = agent = following
                position = game.copy_for_agent()


def _think(agent: SeatedAgent, position: Playable) -> int | BaseException:
    """Return the agent's action, or the error that it raised."""
    if must_pass(position):
        # A slow agent that passed at once would betray, say, a hand without a Ghoul.
        time.sleep(statistics.median_low(agent.thinking_seconds or [0]))
        return PASS
    start = time.monotonic()
    try:
        action = agent.choose(position)
    except (Exception, SystemExit) as error:
        return error
    agent.thinking_seconds.append(time.monotonic() - start)
    return action
