# Each target sets up what it needs in .venv/. ARGS= goes to the command: make judge ARGS='-j 1'.
PYTHON ?= python3
BIN := .venv/bin
# A virtual environment holds absolute paths, so a moved or copied checkout installs again.
READY := .venv/ready-$(firstword $(shell pwd -P | cksum))
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

.PHONY: judge case check compare stress slowest mutate test test-all lint bench peers cases clean

judge: $(READY)
	@$(BIN)/judge run $(ARGS)

# The name goes through the environment, so that neither make nor the shell expands anything in it.
case: export CASE_NAME := $(value NAME)
case: $(READY)
	@$(BIN)/judge add $(ARGS) $(if $(filter command line,$(origin NAME)),-- "$$CASE_NAME")

check compare stress slowest mutate: $(READY)
	@$(BIN)/judge $@ $(ARGS)

test: $(READY)-test
	@$(BIN)/python -m pytest --numprocesses auto -m 'not slow' $(ARGS)

test-all: $(READY)-test $(READY)-browsers
	@$(BIN)/python -m pytest --numprocesses auto $(ARGS)

lint: $(READY)-lint
	$(BIN)/python -m ruff check .
	$(BIN)/python -m ruff format --check .
	$(BIN)/python -m mypy
	$(BIN)/lint-imports --no-cache --no-logo

bench: $(READY)-cluster
	@$(BIN)/python -m benchmarks $(ARGS)

# BAPCtools needs this Python. The solutions still run on the one in .venv/.
PEER_PYTHON ?= python3.13
peers: $(READY)
	@$(BIN)/python -m benchmarks.peers $(PEER_PYTHON) $(ARGS)

cases: $(READY)
	@$(BIN)/judge generate $(ARGS)

clean:
	rm -rf .venv .hypothesis .mypy_cache .pytest_cache .ruff_cache dist

# Set-up prints to stderr, so that stdout has only the report.
$(READY): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo 'judge needs Python 3.11 or later; name one: make PYTHON=python3.11' >&2; exit 2; }
	@echo 'Setting up .venv/ ...' >&2
	@test -x $(BIN)/python || $(PYTHON) -m venv --clear .venv >&2
	@$(BIN)/python -m pip --version > /dev/null 2>&1 || $(BIN)/python -m ensurepip >&2
	@$(INSTALL) . >&2
	@touch $@

$(READY)-test $(READY)-browsers $(READY)-lint $(READY)-cluster: $(READY)-%: $(READY)
	@$(INSTALL) '.[$*]' >&2
	@touch $@
