PYTHON ?= python3
export PATH := $(CURDIR)/.tools/bin:$(PATH)

.PHONY: demo test lint bench docs pins

demo: .venv-demo/ready
	@.venv-demo/bin/python scripts/fetch_tools.py sops age-keygen
	.venv-demo/bin/profile-compiler build
	@SOPS_AGE_KEY_FILE=examples/THROWAWAY-age-key.txt .venv-demo/bin/python examples/demo.py

test: .venv/ready
	@.venv/bin/python scripts/fetch_tools.py sops age-keygen actionlint initdb cue weed
	@sh scripts/ensure_chromium.sh
	.venv/bin/pytest -q -n auto $(ARGS)

lint: .venv/ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy --strict
	.venv/bin/lint-imports

bench: .venv/ready
	@.venv/bin/python scripts/fetch_tools.py sops age-keygen cue
	.venv/bin/python -m benchmarks $(ARGS)

docs: .venv/ready
	.venv/bin/python scripts/command_reference.py > docs/commands.md

# Needs uv.
pins:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate --all-extras \
		pyproject.toml requirements.in -o requirements.txt

.venv/ready: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet -r requirements.txt
	.venv/bin/pip install --quiet --no-deps --no-build-isolation -e .
	@touch $@

.venv-demo/ready: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet -c requirements.txt hatchling editables py-rattler
	.venv-demo/bin/pip install --quiet -c requirements.txt --no-build-isolation -e .
	@touch $@
