PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest

.PHONY: demo install test test-workflow test-slurm test-conda test-install lint benchmark benchmark-models soak

demo: install
	$(BIN)/snakemake --cores all --quiet host reason
	@echo "The report is results/report.html"

install: .venv/.installed

test: install
	$(PYTEST) -n 2 --dist worksteal

# Incremental work and faults, by running Snakemake many times.
test-workflow: install
	$(PYTEST) -n 2 --dist worksteal -m workflow

# These two need root and the Debian packages that .ci/run installs; the second also conda.
test-slurm: install
	.ci/with_slurm $(PYTEST) -m slurm

# The cluster has no network, so it uses the environments that the local run built.
test-conda: install
	$(PYTEST) -m conda -k local
	.ci/with_slurm $(PYTEST) -m conda -k slurm

# From the built wheel and from a git URL of the last commit.
test-install: install
	$(PYTEST) -n 2 -m install

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/mypy

benchmark: install
	set -e; for name in solvers features tsp fits estimates anytime plans commands workflow; do $(BIN)/python benchmarks/$$name.py; done

benchmark-models: .tools/learners/.installed
	set -e; for name in accuracy crossvalidation; do $(<D)/bin/python benchmarks/$$name.py; done

soak: install
	$(BIN)/python benchmarks/soak.py

# uv gets an environment of its own, so that nothing is installed outside this folder.
.tools/bin/uv:
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv

# The peers of the default model are large, and no test needs them.
.tools/learners/.installed: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --editable . ngboost torch
	touch $@

.venv/.installed: pyproject.toml uv.lock | .tools/bin/uv
	.tools/bin/uv sync --locked --all-extras --python $(PYTHON)
	touch $@
