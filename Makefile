# Every target sets itself up. To pass flags on: make benchmark ARGS="--seed 1"
PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip install --quiet --constraint constraints.txt

.PHONY: benchmark test quick lint soak check-install speed known-answers expert practice findings baseline-results notebooks docs site clean

benchmark: .venv/ready
	$(BIN)/mutant benchmark configs/benchmark.yaml $(ARGS)

test: .venv/ready
	$(BIN)/pytest --numprocesses 2 $(ARGS)

quick: .venv/ready
	$(BIN)/pytest --numprocesses 2 -m "not slow" $(ARGS)

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# 100 million steps, and then the tests of bad arrays, with Numba's bounds checks on.
soak: .venv/ready
	NUMBA_BOUNDSCHECK=1 $(BIN)/python benchmarks/soak.py $(ARGS)
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest tests/env/test_bad_arrays.py

# Makes an environment of its own. For the rest: ARGS="--source git --train" PYTHON=python3.13
check-install:
	$(PYTHON) .ci/check_install.py $(ARGS)

speed: .venv-speed/ready .venv/ready
	.venv-speed/bin/python benchmarks/speed.py $(ARGS)
	$(BIN)/python benchmarks/learner_speed.py

# Tic-tac-toe, Liar's Dice and the example game. For one row: ARGS=liars_dice
known-answers: .venv/ready
	$(BIN)/python benchmarks/known_answers.py $(ARGS)

# Trains the five sets of weights of expert-v2 in runs/expert-v2, and goes on where it stopped.
expert: .venv/ready
	$(BIN)/python benchmarks/train_expert.py $(ARGS)

# Takes about an hour, and goes on where it stopped. For a part: ARGS="--editions 1090 --seeds 0"
practice: .venv/ready
	$(BIN)/python benchmarks/practice.py $(ARGS)

# Takes about an hour, and goes on where it stopped.
findings: .venv/ready
	$(BIN)/python benchmarks/findings.py $(ARGS)

# Takes under a CPU hour, and goes on where it stopped.
baseline-results: .venv/ready
	$(BIN)/python benchmarks/baseline_results.py $(ARGS)
	$(BIN)/python docs/generate.py

# Runs the solutions and keeps their output, and writes the lessons from them. For some: ARGS="3 4"
notebooks: .venv/ready
	PATH="$(CURDIR)/$(BIN):$$PATH" python notebooks/build.py $(ARGS)

# Rewrites the tables in docs/ that come from the code.
docs: .venv/ready
	$(BIN)/python docs/generate.py

# Builds the documentation site in build/site. It fails on a broken link.
site: .venv/ready
	$(BIN)/python -m website

clean:
	rm -rf build .venv .venv-speed .mypy_cache .pytest_cache .ruff_cache .import_linter_cache
	find . -name __pycache__ -prune -exec rm -rf {} +

# pip takes the CPU build of the pinned torch wherever it finds one. On Linux its default index has
# only the CUDA build, of several GB; to avoid that, set TORCH_INDEX to PyTorch's CPU wheel index.
TORCH_INDEX ?=

# The installed metadata holds the version, which mutant_env/__init__.py sets.
.venv/ready: pyproject.toml constraints.txt mutant_env/__init__.py
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(if $(TORCH_INDEX),$(BIN)/python $(PIP) --no-deps --index-url $(TORCH_INDEX) torch)
	$(BIN)/python $(PIP) --editable ".[train,play,ray,open-spiel,data,dev]"
	touch $@

.venv-speed/ready: pyproject.toml constraints.txt benchmarks/peers.txt
	$(PYTHON) -m venv .venv-speed
	.venv-speed/bin/python $(PIP) --editable . --requirement benchmarks/peers.txt
	touch $@
