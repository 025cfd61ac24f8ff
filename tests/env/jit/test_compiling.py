"""The cache of compiled code."""

import gc
import inspect
import os
import shutil
import subprocess
import sys

import numba
import pytest
from llvmlite.binding import get_host_cpu_features

import mutant_agents
import mutant_env
from mutant_env import Game
from mutant_env.jit import compiling
from mutant_env.jit.pipeline import NOTICE
from mutant_env.jit.rng import decision_seed

KERNEL = """
import numpy as np
from mutant_env.jit.compiling import compiled
from toy.other import offset

@compiled
def read(array, index):
    return array[index] + offset()

def run(index):
    value = read(np.zeros(4, np.int64)[:2], index)
    print(value, sum(read.stats.cache_hits.values()))
"""
DIRECT = """
import numpy as np
from mutant_env.jit.compiling import DirectCall, helper

@helper
def entry(array, index):
    return array[index]

@DirectCall
def read(array, index):
    return entry(array, index)

for index in (1, 2):
    print(read["int64"](np.arange(6, 10)[:2], index))
"""
FIRST_MOVE = """
import math, numba, mutant_env
from mutant_env.jit import pipeline

mutant_env.Game().play(0)
assert not any(key[0].__module__.endswith(".effects") for key in pipeline._compiled_helpers)
# The engine loads only a part of Numba, and other code still gets all of it.
assert numba.njit(lambda x: math.sqrt(x))(4.0) == 2
"""
HELPER = "from mutant_env.jit.compiling import helper\n@helper\ndef offset():\n    return {}\n"


@pytest.fixture
def toy(tmp_path):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/__init__.py").write_text(KERNEL)
    (tmp_path / "toy/other.py").write_text(HELPER.format(1))
    return tmp_path


def run_python(folder, code, **variables):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA_")}
    return subprocess.run(
        [sys.executable, "-B", "-c", code],
        cwd=folder,
        env=inherited | variables,
        capture_output=True,
        text=True,
    )


def run_toy(folder, index=0, **variables):
    process = run_python(folder, f"import toy; toy.run({index})", **variables)
    return (process.stdout + process.stderr).strip()


@pytest.mark.slow
def test_the_cache_follows_helpers_in_other_files_and_bounds_checking(toy):
    assert [run_toy(toy), run_toy(toy)] == ["1 0", "1 1"]
    (toy / "toy/other.py").write_text(HELPER.format(2))
    assert run_toy(toy) == "2 0"
    assert "IndexError" in run_toy(toy, 2, NUMBA_BOUNDSCHECK="1")


@pytest.mark.slow
def test_a_cache_made_in_one_environment_serves_a_copy_at_another_path(toy):
    cache = str(toy / "cache")
    shutil.copytree(toy / "toy", toy / "elsewhere/toy", copy_function=shutil.copy)
    assert run_toy(toy, NUMBA_CACHE_DIR=cache) == "1 0"
    assert run_toy(toy / "elsewhere", NUMBA_CACHE_DIR=cache) == "1 1"


@pytest.mark.slow
def test_bounds_are_checked_inside_helpers_of_a_direct_call(toy):
    (toy / "toy/direct.py").write_text(DIRECT)
    process = run_python(toy, "import toy.direct", NUMBA_BOUNDSCHECK="1")
    assert process.stdout == "7\n"
    assert "IndexError" in process.stderr


@pytest.mark.slow
def test_the_printed_game_compiles_without_effects_and_says_so_once_on_stderr(tmp_path):
    runs = [run_python(tmp_path, FIRST_MOVE, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2)]
    assert [(process.stdout, process.stderr) for process in runs] == [("", NOTICE + "\n"), ("", "")]


@pytest.mark.slow
def test_it_runs_with_nowhere_to_cache(toy):
    # Files in the way of folders stop even root.
    (toy / "toy/__pycache__").touch()
    (toy / "home").touch()
    assert run_toy(toy, XDG_CACHE_HOME=str(toy / "home"), HOME=str(toy / "home")) == "1 0"


@pytest.mark.slow
@pytest.mark.skipif(not get_host_cpu_features().get("avx2"), reason="runs AVX2 code")
def test_the_engine_compiles_for_a_processor_without_avx_512(tmp_path):
    # Here, unlike in FIRST_MOVE, other code has used Numba before the engine does.
    code = "import numba; numba.njit(lambda: 0)()\n"
    code += "import mutant_env; print(mutant_env.Game().observe(0).tolist())"
    older = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2"}
    variables = os.environ | older | {"NUMBA_CACHE_DIR": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", code], env=variables, text=True)
    assert output.strip() == str(Game().observe(0).tolist())


def test_a_compilation_that_fails_leaves_numba_and_the_garbage_collector_as_they_were():
    classes = numba.types.Record, numba.types.BaseFunction, numba.core.cpu.CPUContext
    before = [inspect.getmembers(numba_class, inspect.isfunction) for numba_class in classes]
    with pytest.raises(numba.TypingError):
        decision_seed(None, 0, 0)
    after = [inspect.getmembers(numba_class, inspect.isfunction) for numba_class in classes]
    assert after == before
    assert gc.isenabled()


def test_on_windows_a_place_that_is_too_deep_for_the_cache_is_passed_over(tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "_ON_WINDOWS", True)
    monkeypatch.setattr(compiling, "_MAX_WINDOWS_PATH", 200 + len(str(tmp_path)))
    monkeypatch.setattr(compiling._config, "CACHE_DIR", "")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    shallow, deep = tmp_path / "near", tmp_path / ("deep" * 20)
    assert compiling._cache_folder(shallow).parent == shallow / "__pycache__"
    assert compiling._cache_folder(deep).parent == tmp_path / "home/mutant-env"


def test_the_windows_path_allowance_covers_numbas_file_names():
    mutant_agents.play_game(["heuristic", "random"])
    folders = [
        compiling._cache_folder(compiling.package_folder(package))
        for package in (mutant_env, mutant_agents)
    ]
    longest = max(
        len(str(file)) - len(str(folder)) for folder in folders for file in folder.rglob("*.nbc")
    )
    assert longest + len(".tmp.") + 16 <= compiling._ADDED_BY_NUMBA


def test_without_the_jit_the_engine_refuses_and_names_the_variable(tmp_path):
    code = """
import mutant_env
for make in (mutant_env.Game, mutant_env.Batch):
    try:
        make(mutant_env.Rules())
    except mutant_env.InputError as error:
        print("NUMBA_DISABLE_JIT" in str(error))
"""
    assert run_python(tmp_path, code, NUMBA_DISABLE_JIT="1").stdout.split() == ["True", "True"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot limit a file's size")
def test_a_cache_that_cannot_be_written_does_not_fail_the_call(toy):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    assert run_python(toy, f"{limit}; import toy; toy.run(0)").stdout.split() == ["1", "0"]
    assert run_python(toy, "import toy; toy.run(0)").stdout.split() == ["1", "0"]
