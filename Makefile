PYTHON ?= python3
BIN := .venv/bin
LOWEST := .venv/lowest
NEWEST := .venv/newest
# An editable install leaves this out, and some environments never write bytecode themselves.
BYTECODE := -m compileall -q fbtool tui

.PHONY: demo test test-slow test-lowest test-newest lint

demo: .venv/installed
	$(BIN)/fbtool analyze graphs/label-efficient.txt

test: .venv/dev-installed
	$(BIN)/pytest -n auto

test-slow: .venv/dev-installed
	$(BIN)/pytest -n auto -m slow

# At the lowest declared version of each dependency. The tools come second, so they are the newest.
test-lowest: .venv/dev-installed
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --python $(LOWEST) --resolution lowest-direct --editable '.[cluster]'
	$(BIN)/uv pip install --python $(LOWEST) --editable '.[dev]'
	$(LOWEST)/bin/pytest -n auto

# On the newest Python and libraries, the parts that they most often break: stored files, the
# command line and the compiler. `make test-newest TESTS=` runs every test there.
TESTS = tests/test_json_form.py tests/test_kernels.py tests/*/test_stored.py \
	tests/reading/test_saved_files.py tests/sim/test_results_file.py tests/*/test_commands.py
test-newest: $(NEWEST)/installed
	$(NEWEST)/bin/pytest -n auto $(TESTS)

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv .venv

# Needs micromamba. Delete the folder to move on to newer releases.
$(NEWEST)/installed: pyproject.toml | $(BIN)/python
	rm -rf $(NEWEST)
	micromamba create --quiet --yes --prefix $(abspath $(NEWEST)) --channel conda-forge python pip
	$(NEWEST)/bin/python -m pip install --quiet uv
	$(NEWEST)/bin/uv pip install --quiet --python $(NEWEST) --compile-bytecode --editable '.[dev]'
	$(NEWEST)/bin/python $(BYTECODE)
	touch $@

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python $(BYTECODE)
	touch $@

.venv/dev-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	$(BIN)/python $(BYTECODE)
	touch $@ .venv/installed
