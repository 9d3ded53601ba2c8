PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The benchmarks' real data: a folder with science4cast/ and dsaa/.
DATA ?= $(LINKTRIAL_TEST_DATA)

.PHONY: demo test lint bench

demo: $(VENV)/installed
	$(BIN)/bench run --method distance-mlp --dataset demo

test: $(VENV)/installed
	$(BIN)/pytest -n 2 -q

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

.venv-peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet --requirement $<
	touch $@
