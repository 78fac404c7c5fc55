PYTHON ?= python3
BIN = .venv/bin
# For example: make run ARGS="--shim=rocm --no-device"
ARGS ?=

.PHONY: run test lint report benchmark

run: .venv/installed
	@rm -f out/run.json out/junit.xml
	@$(BIN)/pytest conformance -q --tb=line --fallback=builtin \
	    --results=out/run.json --junitxml=out/junit.xml $(ARGS); status=$$?; \
	if [ -f out/run.json ]; then $(BIN)/hip-conformance report out/run.json --out out/report || exit; fi; \
	exit $$status

test: .venv/installed-dev
	$(BIN)/pytest tests -n auto --dist worksteal $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

report: .venv/installed
	$(BIN)/hip-conformance report reports/runs/*.json --out reports

benchmark: .venv/installed
	$(BIN)/python -m benchmarks $(ARGS)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
