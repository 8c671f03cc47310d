PYTHON ?= python3
BIN := .venv/bin

# The files under folder $(1) that end in .$(2), and are not exempt from linting.
linted = $(shell find $(1) -name '*.$(2)' | grep -vxFf .ci/lint-exempt.txt | sort)

.PHONY: run test lint lint-python lint-templates lint-scripts format wheel

# Options for `holdback up` or pytest go in ARGS, as in `make run ARGS="--port 8080"`.
run: .venv/installed
	$(BIN)/holdback up --demo $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses=2 --dist=loadfile $(ARGS)

lint: lint-python lint-templates lint-scripts

lint-python: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-templates: .venv/installed-dev
	$(BIN)/djlint --profile=django --lint $(call linted,templates,html)

# Only this needs Node, 18.18 or newer.
lint-scripts: node_modules/installed
	node_modules/.bin/eslint $(call linted,static,js)
	node .ci/check-types.js $(call linted,static,js)

format: .venv/installed-dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

wheel: .venv/installed-dev
	$(BIN)/python -m build --wheel

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Holdback needs Python 3.11 or newer. Name one, as in: make run PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --constraint constraints.txt --editable .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	@touch $@ .venv/installed

node_modules/installed: package.json
	npm install --no-package-lock --no-audit --no-fund --ignore-scripts
	@touch $@
