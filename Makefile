PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test lint

demo: .venv/base.installed
	$(BIN)/ombros forecast --demo

test: .venv/test.installed
	$(BIN)/python -m pytest -n 2 --dist loadfile

lint: .venv/lint.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/base.installed: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet $(PIP_FLAGS) --editable .
	touch $@

.venv/%.installed: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet $(PIP_FLAGS) --editable ".[$*]"
	touch $@
