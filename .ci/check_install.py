"""Install mutant-env into a new virtual environment outside the checkout, and use it as users do.

The install is read-only, and the working folder has `agents/` and `experiments/` of its own.
"""

import argparse
import contextlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parents[1]
OWN_AGENT = """
class First:
    def act(self, observations, masks, seeds=None):
        return masks.argmax(axis=1)
"""
# For each extra, a command that needs it.
NEEDS = {
    "train": "benchmark",
    "play": "play random --no-browser",
    "ray": "tournament random random --backend ray",
    "data": "record random --out games-v0",
}
# Root ignores file permissions unless it gives up that right.
AS_USER = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]


def require(holds: object, claim: str, evidence: object = "") -> None:
    """Report a claim that holds, or exit with the evidence against it."""
    if not holds:
        sys.exit(f"FAILED: {claim}\n{evidence}")
    print(f"ok: {claim}", flush=True)


class Install:
    """A new virtual environment, with a user's working folder and cache beside it."""

    def __init__(self, root: Path, python: str, constraint: Path | None) -> None:
        self.venv, self.work, self.cache = root / "venv", root / "work", root / "cache"
        self.python = self.venv / "bin/python"
        self._pins = ["--constraint", str(constraint.resolve())] if constraint else []
        self._prefix = AS_USER if os.geteuid() == 0 else []
        self._variables = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("PYTHON", "NUMBA_"))
        } | {"XDG_CACHE_HOME": str(self.cache)}
        subprocess.run([python, "-m", "venv", self.venv], check=True)
        for package in ("agents", "experiments"):
            (self.work / package).mkdir(parents=True)
            (self.work / package / "__init__.py").touch()
        (self.work / "agents/mine.py").write_text(OWN_AGENT, encoding="utf-8")

    def pip(self, *words: str | Path) -> None:
        """Run pip in the environment."""
        variables = {k: v for k, v in os.environ.items() if not k.startswith("PYTHON")}
        command = [str(self.python), "-m", "pip", *map(str, words), "--quiet", *self._pins]
        subprocess.run(command, cwd=self.work, env=variables, check=True)

    def run(self, program: str, *words: str) -> subprocess.CompletedProcess[str]:
        """Run one of the environment's programs in the working folder, without root's rights."""
        command = [*self._prefix, str(self.venv / "bin" / program), *words]
        return subprocess.run(
            command, cwd=self.work, env=self._variables, capture_output=True, text=True, timeout=900
        )

    def mutant(self, line: str) -> Any:
        """Run a `mutant` command that must succeed, and return its JSON."""
        done = self.run("mutant", *line.split(), "--json")
        require(done.returncode == 0, f"mutant {line}", done.stderr)
        return json.loads(done.stdout)

    @contextlib.contextmanager
    def read_only(self) -> Iterator[None]:
        """Take away the right to write to the environment, as on a shared server."""
        subprocess.run(["chmod", "-R", "a-w", self.venv], check=True)
        try:
            done = self.run(
                "python", "-c", "import mutant_env; open(mutant_env.__path__[0] + '/x', 'w')"
            )
            require("PermissionError" in done.stderr, "the install is read-only", done.stderr)
            yield
        finally:
            subprocess.run(["chmod", "-R", "u+w", self.venv], check=True)


def check_base(install: Install) -> None:
    """Check that agents play without torch, and that machine code goes to the user's cache."""
    done = install.run("python", "-I", "-c", "import torch")
    require("No module named 'torch'" in done.stderr, "the base install has no torch", done.stderr)
    result = install.mutant("tournament expert ppo random --games 300 --workers 1")
    rates = {agent["name"]: agent["win_rate"] for agent in result["agents"]}
    require(rates["random"] < 0.1, "the shipped ppo and expert beat random", rates)
    install.mutant("tournament agents.mine:First random --games 20 --workers 2")
    require(any(install.work.glob("runs/*/report.html")), "the run has its report")
    require(any(install.cache.rglob("*.nbi")), "machine code goes to the user's cache")


def advice_for(install: Install, extra: str) -> list[str]:
    """The arguments for pip in the message about this missing extra."""
    done = install.run("mutant", *NEEDS[extra].split())
    start = f"{install.python} -m pip install "
    lines = [line.strip() for line in done.stderr.splitlines() if line.strip().startswith(start)]
    clear = done.returncode == 2 and "Traceback" not in done.stderr and len(lines) == 1
    require(clear, f"a missing [{extra}] names its install command", done.stderr)
    words = shlex.split(lines[0])[3:]
    require("mutant" not in " ".join(words), "which asks no index for our own name", words)
    return words


def check_training(install: Install) -> None:
    """Check that a short benchmark trains an agent and ranks it."""
    result = install.mutant("benchmark --with steps=40000 --with evaluations=1 --games 200")
    names = [agent["name"] for agent in result["agents"]]
    require("trained-ppo" in names, "the benchmark ranks the agent that it trained", names)


def address_of(source: str, install: Install, root: Path) -> str:
    """Return the URL from which pip installs the checkout, as a wheel or through git."""
    if source == "git":
        # After "name @", the pip that comes with Python 3.11 refuses a git URL without a host.
        return CHECKOUT.as_uri().replace("file://", "git+file://localhost", 1)
    install.pip("wheel", "--no-deps", "--wheel-dir", root / "dist", CHECKOUT)
    return next((root / "dist").glob("*.whl")).as_uri()


def main() -> None:
    """Install the package and run the checks."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument(
        "--source", choices=["wheel", "git"], default="wheel", help="git takes the last commit"
    )
    parser.add_argument("--train", action="store_true", help="also try [train], which brings torch")
    parser.add_argument("--constraint", type=Path, help="versions to install; else the newest")
    options, started = parser.parse_args(), time.perf_counter()
    with tempfile.TemporaryDirectory(prefix="mutant-install-") as name:
        install = Install(Path(name), options.python, options.constraint)
        address = address_of(options.source, install, Path(name))
        install.pip("install", "--no-compile", f"mutant-env @ {address}")
        with install.read_only():
            check_base(install)
            advice = {extra: advice_for(install, extra) for extra in NEEDS}
        install.pip(*advice["play"])
        done = install.run("python", "-c", "import mutant_experiments.ui.table.server")
        require(done.returncode == 0, "the command for [play] works", done.stderr)
        if options.train:
            install.pip("install", "--no-compile", f"mutant-env[train] @ {address}")
            install.pip(*advice["train"], "--no-index")  # It asks for nothing more than the extra.
            with install.read_only():
                check_training(install)
    print(f"The installation works: {time.perf_counter() - started:.0f} s")


if __name__ == "__main__":
    main()
