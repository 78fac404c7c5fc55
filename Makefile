PYTHON ?= python3
BIN = .venv/bin
OUT = out
# For example: make run ARGS="--shim=rocm --no-device"
ARGS ?=

.PHONY: run test lint report benchmark

run: .venv/installed
	@rm -f $(OUT)/run.json $(OUT)/junit.xml
	@$(BIN)/pytest conformance --tb=line --fallback=builtin \
	    --results=$(OUT)/run.json --junitxml=$(OUT)/junit.xml $(ARGS); status=$$?; \
	if [ -f $(OUT)/run.json ]; then \
	    $(BIN)/hip-conformance report $(OUT)/run.json --out $(OUT)/report || exit; \
	fi; \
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
