"""The `mutant` command: a thin layer over the functions of this package.

Each command imports what it needs when it runs, so that `--help` answers at once.
"""

import _thread
import atexit
import gc
import sys
import threading
from typing import Annotated

import typer
from typer import Option

from mutant_experiments.cli.balance import balance
from mutant_experiments.cli.benchmark import benchmark
from mutant_experiments.cli.check_game import check_game
from mutant_experiments.cli.compare import compare
from mutant_experiments.cli.experiment import experiment
from mutant_experiments.cli.explain import explain
from mutant_experiments.cli.exploit import exploit
from mutant_experiments.cli.options import expand_flag_groups
from mutant_experiments.cli.play import play
from mutant_experiments.cli.practise import practise
from mutant_experiments.cli.record import record
from mutant_experiments.cli.replay import replay
from mutant_experiments.cli.rules import rules
from mutant_experiments.cli.streams import redirect_standard_streams
from mutant_experiments.cli.tournament import tournament
from mutant_experiments.cli.train import train

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


for command in (
    benchmark,
    train,
    experiment,
    compare,
    tournament,
    exploit,
    practise,
    balance,
    explain,
    rules,
    check_game,
    play,
    replay,
    record,
):
    app.command()(expand_flag_groups(command))
# The verb's American spelling.
app.command("practice", hidden=True)(expand_flag_groups(practise))


def _print_version(requested: bool) -> None:
    if requested:
        import mutant_env

        print(f"mutant-env {mutant_env.__version__}")
        raise typer.Exit


@app.callback()
def _global_flags(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version and exit.")
    ] = False,
) -> None:
    """Train, rank and play agents for Making Mutants, and test a game's balance.

    Wherever a command takes an agent, you can name one of these baselines:

        random      Plays any legal move.
        raider      A scripted player that attacks whenever it might succeed.
        builder     A scripted player that races to win, and seldom attacks.
        heuristic   The strongest scripted player.
        search      Tree search. search:500 sets the simulations for a move.
        ppo         A network trained for 2, 3 or 4 players, or two teams of two.
        expert      A network trained for any number of players and any rules.

    The second game, wasteland-v1, has its own random, heuristic and ppo.

    Examples:
        # Play against an agent in your browser.
        mutant play heuristic
        # Rank three agents.
        mutant tournament expert heuristic random
        # Show a command's options and examples.
        mutant tournament --help
    """


def main() -> None:
    """Run the `mutant` command."""
    redirect_standard_streams()
    sys.unraisablehook = _repeat_lost_interrupt
    threading.excepthook = _skip_full_disk
    # Numba and matplotlib create many long-lived objects. Scanning them at each garbage collection,
    # and once more at the exit, would take a fifth of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="mutant")
    finally:
        sys.stdout = sys.stderr  # An agent may still print as Python exits.


def _skip_full_disk(failure: threading.ExceptHookArgs) -> None:
    """Print no traceback from TensorBoard's thread, whose error the command itself reports."""
    from mutant_experiments.runs.folders import is_disk_full

    if not (failure.exc_value and is_disk_full(failure.exc_value)):
        threading.__excepthook__(failure)


def _repeat_lost_interrupt(unraisable: "sys.UnraisableHookArgs") -> None:
    """Send Ctrl-C again if it arrived in a finalizer or a callback, where Python ignores it."""
    if unraisable.exc_type is KeyboardInterrupt:
        # After a pause, since it would be lost in this hook too.
        threading.Timer(0.1, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(unraisable)
