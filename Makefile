PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest

.PHONY: demo install test test-workflow test-slurm test-conda test-install lint benchmark benchmark-accuracy study fuzz soak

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
	$(BIN)/lint-imports --no-cache

benchmark: install .tools/learners/.installed
	$(BIN)/python benchmarks speed

benchmark-accuracy: .tools/learners/.installed
	$(<D)/bin/python benchmarks accuracy

# The paper's seven scenarios from their recorded runs, and the tables of docs/study.md.
study: install
	mkdir -p store
	for archive in experiments/recorded/*.tar.xz; do tar -xf $$archive -C store; done
	$(BIN)/snakemake --cores all --quiet host reason --configfile experiments/reduced.yaml
	sed -i '/^<!-- make study/q' docs/study.md
	cat results/_across/published.md >> docs/study.md

# Thousands of damaged files for each reader, with every index in compiled code checked.
fuzz: install
	NUMBA_BOUNDSCHECK=1 $(PYTEST) -n 2 --dist worksteal tests/test_fuzz.py --hypothesis-profile long

soak: install
	$(BIN)/python benchmarks soak

# uv gets an environment of its own, so that nothing is installed outside this folder.
.tools/bin/uv:
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv

# The peers of the default model are large, and no test needs them.
# NGBoost is pure Python, and works on 3.15 although it does not say so.
.tools/learners/.installed: pyproject.toml
	$(PYTHON) -m venv $(@D)
	SKBUILD_STRICT_CONFIG=false $(@D)/bin/pip install --quiet --editable ".[lkh]" torch
	$(@D)/bin/pip install --quiet --ignore-requires-python "ngboost>=0.7"
	touch $@

.venv/.installed: pyproject.toml uv.lock | .tools/bin/uv
	.tools/bin/uv sync --locked --all-extras --python $(PYTHON)
	touch $@
