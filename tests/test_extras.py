"""The packages work without the optional extras, until a feature needs one."""

import subprocess
import sys

import pytest

WITHOUT_EXTRAS = """
import importlib, pydoc, sys

for name in (
    "torch stable_baselines3 sb3_contrib tensorboard fastapi uvicorn starlette "
    "minari h5py pyspiel open_spiel ray"
).split():
    sys.modules[name] = None

for name in ("mutant_env", "mutant_env.wasteland", "mutant_agents", "mutant_experiments"):
    package, imported = importlib.import_module(name), {}
    exec(f"from {name} import *", imported)
    page = pydoc.render_doc(package, renderer=pydoc.plaintext)
    assert all(each in imported and each in page for each in package.__all__), name

import mutant_env, mutant_experiments

try:
    mutant_experiments.record("random", out="games-v0")
except mutant_env.MissingExtraError as error:
    print(error)
"""


@pytest.mark.slow
def test_every_public_name_can_be_imported_and_has_help(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_EXTRAS], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "[data]" in done.stdout
    assert list(tmp_path.iterdir()) == []
