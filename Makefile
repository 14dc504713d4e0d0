# `make run` and `make test` set up all that they need, in .venv.
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif

.PHONY: run test check

run: .venv/run-ready
	$(BIN)/extractor run seeds/starter.txt seeds/papers

test: .venv/test-ready
	$(BIN)/python -m pytest -q -n 2 --dist worksteal

check: .venv/test-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/run-ready: EXTRAS =
.venv/test-ready: EXTRAS = [dev,ray]
.venv/run-ready .venv/test-ready: pyproject.toml .venv/python-ready
	$(BIN)/python -m pip install --quiet --editable ".$(EXTRAS)"
	$(BIN)/python -c "open('$@', 'w').close()"

# Cleared, as it may be left from a Python that was too old.
.venv/python-ready:
	@$(PYTHON) -c "import sys; sys.version_info >= (3, 11) or sys.exit('Python 3.11 or later is needed. Name yours: make PYTHON=python3.13')"
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -c "open('$@', 'w').close()"
