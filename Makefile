PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint bench lock

demo: .venv/.installed
	$(BIN)/segue demo

test: .venv/.developing
	$(BIN)/pytest -n auto --dist loadfile $(ARGS)

lint: .venv/.developing
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# `make bench TOPICS="paper server"` runs only those. OpenSearch is installed with micromamba.
bench: .venv/.developing
	$(if $(shell command -v micromamba),.ci/opensearch run) $(BIN)/python -m benchmarks $(TOPICS)

lock:
	uv pip compile --quiet --universal --no-header --no-annotate --python-version 3.11 \
		--extra plot --extra cluster --group dev pyproject.toml --output-file requirements.lock

.venv/.installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(PIP) --constraint requirements.lock --editable .
	touch $@

.venv/.developing: .venv/.installed
	$(PIP) --requirement requirements.lock
	touch $@
