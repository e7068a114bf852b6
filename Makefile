PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test lint install bench services services-stop

demo: $(INSTALLED)
	@echo "The demo reads an invented week of news. None of it happened." >&2
	@$(BIN)/tocsin run demo/invented-week.jsonl --db demo.db
	@$(BIN)/tocsin events --db demo.db
	@$(BIN)/tocsin types emerging --db demo.db
	@echo "These events are invented. To see them on a map: $(BIN)/tocsin serve --db demo.db" >&2

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks.pipeline $(or $(ARTICLES),demo/invented-week.jsonl)

services:
	scripts/services install
	scripts/services start

services-stop:
	scripts/services stop

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@echo "Installing Tocsin into .venv. This takes a few minutes." >&2
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@
