PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint benchmark simulations

run: .venv/installed
	$(BIN)/evalsight serve $(if $(RESULTS),"$(RESULTS)")

test: .venv/installed-dev
	$(BIN)/pytest -n 2

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks.speed

simulations: .venv/installed-dev
	$(BIN)/python -m benchmarks.coverage
	$(BIN)/python -m benchmarks.associations
	$(BIN)/python -m benchmarks.findings
	$(BIN)/python -m benchmarks.audit_coverage

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt
	$(BIN)/python -m compileall -q dashboard pages figures queries loaders stats data
	@touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	@touch $@
