PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo install test lint
demo: install
	$(BIN)/snakemake --cores all --quiet rules host reason
	@echo "The report is results/report.html"

install: .venv/.installed

test: install
	$(BIN)/pytest -n 2

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/mypy

# uv gets an environment of its own, so that nothing is installed outside this folder.
.tools/bin/uv:
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv

.venv/.installed: pyproject.toml uv.lock | .tools/bin/uv
	.tools/bin/uv sync --locked --all-extras --python $(PYTHON)
	touch $@
