"""Tunes and trains the baselines of docs/baseline-results.md, and writes the package's curves.

`make baseline-results` runs this. Each tuning trial, and each pick's five seeds, is an `experiment`
in a folder under --out. An interrupted run goes on where it stopped.
"""

import argparse
import json
from pathlib import Path
from typing import Any, NamedTuple

from mutant_env.atomic_files import write_json
from mutant_env.parsing.input_files import read_data
from mutant_env.switches import changed_switches
from mutant_experiments import Config, Run, experiment, load_config, load_run
from mutant_experiments.config.training import is_learner_file, takes_key
from mutant_experiments.runs.csv_files import write_table
from mutant_experiments.runs.folders import read_run_record, run_exists
from mutant_experiments.runs.results import Rows
from mutant_experiments.studies.baseline_results import DATA, GAMES

ROOT = Path(__file__).parents[1]
PLAN = ROOT / "benchmarks/baseline_results.yaml"
# It seeds a trial's training and its tournament's deals. The picks have the seeds 0 to 4.
TUNING_SEED = 100


class Trial(NamedTuple):
    """One training with the tuning seed: its training keys, and its row of `run_rows`."""

    keys: dict[str, Any]
    row: dict[str, Any]

    @property
    def loss(self) -> float:
        """What tuning minimises: the exploitability, in a game that is small enough to have one."""
        return float(self.row.get("exploitability", -self.row["win_rate"]))


def run(config: Config, keys: dict[str, Any], folder: Path, workers: int | None) -> Run:
    """Run the config's experiment with these training keys, unless the folder has it finished."""
    if "learner" in keys:
        keys = keys | {"learner": ROOT / keys["learner"]}
    config = config.changed(training=keys, experiment={})
    finished = (folder / "report.html").exists()
    # `experiment` refuses a folder with other settings.
    if not finished or config.difference_from(read_run_record(folder)["config"]):
        experiment(config, out=folder, resume=run_exists(folder), workers=workers, progress=False)
        print("Finished", folder, flush=True)
    return load_run(folder)


def tune(config: Config, plan: dict[str, Any], folder: Path) -> list[Trial]:
    """Run the trials of one baseline's plan, round by round."""
    config = config.changed(seed=TUNING_SEED, training={"evaluations": 1}, experiment={"seeds": 1})
    trials: list[Trial] = []
    for changes in [[plan["start"]], *plan["rounds"]]:
        best = min(trials, key=lambda trial: trial.loss).keys if trials else {}
        for change in changes:
            result = run(config, best | change, folder / f"trial-{len(trials) + 1}", workers=1)
            trials.append(Trial(best | change, *run_rows(result)))
    return trials


def run_rows(result: Run) -> Rows:
    """Return each seed's final figures."""
    rows = []
    for seed in result.runs.to_dict("records"):
        row = {key: seed[key] for key in ("seed", "steps", "games", "win_rate")}
        opponents = result.head_to_head[result.head_to_head["seed"] == seed["seed"]]
        row |= dict(zip(opponents["opponent"], opponents["win_rate"], strict=True))
        row["cpu_seconds"] = load_run(result.folder / seed["folder"]).curve["cpu_seconds"].max()
        if "exploitability" in seed:
            row["exploitability"] = seed["exploitability"]
        rows.append(row)
    return rows


def curve_rows(result: Run) -> Rows:
    """Return each seed's figures at each evaluation."""
    rows = []
    for seed, folder in zip(result.runs["seed"], result.runs["folder"], strict=True):
        curve = load_run(result.folder / folder).curve
        for number, (steps, opponents) in enumerate(curve.groupby("steps"), start=1):
            row = {"seed": seed, "evaluation": number, "steps": steps}
            row["win_rate"] = opponents["win_rate"].mean()
            row |= dict(zip(opponents["opponent"], opponents["win_rate"], strict=True))
            row["cpu_seconds"] = opponents["cpu_seconds"].iloc[0]
            if "exploitability" in opponents:
                row["exploitability"] = opponents["exploitability"].iloc[0]
            rows.append(row)
    return rows


def portable_config(result: Run, pick: Trial) -> dict[str, Any]:
    """Return a run's config with only its learner's keys, and no path of this machine."""
    config = dict(result.record["config"])
    training = config["training"]
    if is_learner_file(training["learner"]):
        training = training | {"learner": pick.keys["learner"]}
    learner = training["learner"]
    return config | {
        "rules": changed_switches(Config.parse(config).game_rules()),
        "training": {key: value for key, value in training.items() if takes_key(learner, key)},
    }


def measure_game(game: str, out: Path, data: Path, workers: int | None) -> None:
    """Tune each baseline, train its pick with five other seeds, and write the game's files."""
    config, plans = load_config(f"baselines-{game}"), read_data(PLAN)
    tuned_in = plans[game] if isinstance(plans[game], str) else game
    tables: dict[str, Rows] = {"curves": [], "runs": [], "trials": []}
    configs = {}
    for name, plan in plans[tuned_in].items():
        folder = name.lower().replace(" ", "-")
        trials = tune(load_config(f"baselines-{tuned_in}"), plan, out / tuned_in / folder)
        pick = min(trials, key=lambda trial: trial.loss)
        seeds_folder = out / game / folder / f"seeds-of-trial-{trials.index(pick) + 1}"
        result = run(config, pick.keys, seeds_folder, workers)
        configs[name] = portable_config(result, pick)
        tables["curves"] += [{"baseline": name, **row} for row in curve_rows(result)]
        tables["runs"] += [{"baseline": name, **row} for row in run_rows(result)]
        tables["trials"] += [
            {"baseline": name, "tuned_in": tuned_in, "trial": number, "picked": trial is pick}
            | trial.row
            | {"keys": json.dumps(trial.keys)}
            for number, trial in enumerate(trials, start=1)
        ]
    for table, rows in tables.items():
        write_table(data / game / f"{table}.csv", rows)
    machine = {key: result.record[key] for key in ("versions", "platform")}
    write_json(data / game / "settings.json", {"format_version": 1, **machine, "configs": configs})


def main() -> None:
    """Measure each game that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/baseline-results"))
    parser.add_argument("--data", type=Path, default=DATA, help="where to write the curves")
    parser.add_argument("--games", nargs="+", choices=GAMES, default=GAMES)
    parser.add_argument("--workers", type=int, help="for each pick's seeds")
    args = parser.parse_args()
    for game in args.games:
        measure_game(game, args.out, args.data, args.workers)


if __name__ == "__main__":
    main()
