# make run     opens the window; ARGS="..." goes to mcp-deck
# make test    runs the tests; PEERS=1 adds those that install other projects' servers; ARGS goes to pytest
# make lint    checks style, types and layers
# make bench   times the window; ARGS goes to the benchmark
# make app     builds the self-contained app in dist/ (DIST=...), working in build/ (BUILD=...)
#
# Each sets up what it needs first. PYTHON=... chooses the interpreter.

VENV := .venv
BIN := $(VENV)/bin
BUILD := build
DIST := dist
CODE := manager resources packaging tests

ifndef PYTHON
PYTHON := $(shell for name in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
endif
SET_UP = $(or $(PYTHON),$(error MCP Deck needs Python 3.11 or later on PATH)) packaging/set_up.py

.PHONY: run test lint bench app libraries
.NOTPARALLEL:

run: libraries $(VENV)/.app
	@$(BIN)/python -m compileall -qq manager || true
	$(BIN)/mcp-deck $(ARGS)

test: libraries $(VENV)/.dev
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python -m pytest -n auto --maxprocesses 4 \
		$(if $(filter-out 0,$(PEERS)),,-m "not peers") $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check $(CODE)
	$(BIN)/ruff format --check $(CODE)
	for platform in linux darwin win32; do \
		$(BIN)/mypy --platform $$platform --cache-dir .mypy_cache/$$platform || exit; done
	$(BIN)/lint-imports

bench: libraries $(VENV)/.dev
	$(BIN)/python -m tests.bench $(ARGS)

app: libraries $(BUILD)/venv/.app
	@$(SET_UP) binutils
	$(BUILD)/venv/bin/python -m PyInstaller --noconfirm --log-level WARN \
		--workpath $(BUILD) --distpath $(DIST) packaging/mcp-deck.spec

libraries:
	@$(SET_UP) libraries

$(VENV)/.app: pyproject.toml
	@$(SET_UP) venv $(VENV)
	$(BIN)/python -m pip install --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml
	@$(SET_UP) venv $(VENV)
	$(BIN)/python -m pip install --disable-pip-version-check --editable ".[dev]"
	@touch $(VENV)/.app $@

# Apart from .venv, so that no development tool finds its way into the app.
$(BUILD)/venv/.app: pyproject.toml
	@$(SET_UP) venv $(BUILD)/venv
	$(BUILD)/venv/bin/python -m pip install --disable-pip-version-check --editable ".[app]"
	@touch $@
