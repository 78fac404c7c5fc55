PYTHON ?= python3
BIN = .venv/bin
OUT = out
# For example: make run ARGS="--shim=rocm --no-device"
ARGS ?=

# An old Python comes with an old pip, whose own complaint is about a missing setup.py.
is_new_enough = $(shell $(1) -c 'import sys; print("yes" * (sys.version_info >= (3, 11)))' 2>/dev/null)
OLD_PYTHON = $(PYTHON) is not Python 3.11 or later. Fix: name one, as in make $(MAKECMDGOALS) PYTHON=python3.12
OLD_VENV = .venv was made by a Python before 3.11. Fix: remove it, and give a newer one as PYTHON=python3.12

.PHONY: run test test-slow test-exhaustive lint report benchmark

run: .venv/installed
	@rm -f $(OUT)/run.json $(OUT)/junit.xml
	@$(BIN)/hip-conformance run --fallback=builtin \
	    --results=$(OUT)/run.json --junitxml=$(OUT)/junit.xml $(ARGS); status=$$?; \
	if [ -f $(OUT)/run.json ]; then \
	    $(BIN)/hip-conformance report $(OUT)/run.json --out $(OUT)/report || exit; \
	fi; \
	exit $$status

test: .venv/installed-dev
	$(BIN)/pytest tests -n auto --dist worksteal -m "not slow and not exhaustive" $(ARGS)

test-slow: .venv/installed-dev
	$(BIN)/pytest tests -n auto --dist worksteal -m "slow and not exhaustive" $(ARGS)

test-exhaustive: .venv/installed-dev
	$(BIN)/pytest tests -m exhaustive $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

report: .venv/installed
	$(BIN)/hip-conformance report reports/runs/*.json --out reports $(ARGS)

benchmark: .venv/installed
	$(BIN)/python -m benchmarks $(ARGS)

.venv/installed: pyproject.toml
	$(if $(call is_new_enough,$(PYTHON)),,$(error $(OLD_PYTHON)))
	$(if $(wildcard $(BIN)/python),$(if $(call is_new_enough,$(BIN)/python),,$(error $(OLD_VENV))))
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
