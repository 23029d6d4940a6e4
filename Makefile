PYTHON ?= python3
export PATH := $(CURDIR)/.tools/bin:$(PATH)
# The tests start the compiler hundreds of times, and each start would compile its modules again.
unexport PYTHONDONTWRITEBYTECODE

TEST_TOOLS := sops age-keygen actionlint initdb cue weed npm
TYPESCRIPT := loaders/typescript
EXAMPLES := examples/typescript

.PHONY: demo examples test test-lowest lint bench docs pins

demo: .venv-demo/ready
	@.venv-demo/bin/python scripts/fetch_tools.py sops age-keygen
	.venv-demo/bin/profile-compiler build
	@SOPS_AGE_KEY_FILE=examples/THROWAWAY-age-key.txt .venv-demo/bin/python examples/demo.py

examples: $(TYPESCRIPT)/node_modules/ready $(EXAMPLES)/node_modules/ready
	cd $(EXAMPLES) && npm run --silent build

test: .venv/ready $(TYPESCRIPT)/node_modules/ready $(EXAMPLES)/node_modules/ready
	@.venv/bin/python scripts/fetch_tools.py $(TEST_TOOLS)
	@sh scripts/ensure_chromium.sh
	@cd tests/nunjucks && npm ci --silent --no-audit
	cd $(TYPESCRIPT) && npm test --silent
	.venv/bin/pytest -q -n auto $(ARGS)

# The agent frameworks need newer libraries than this project does, so their examples are left out.
test-lowest: .venv-lowest/ready $(TYPESCRIPT)/node_modules/ready $(EXAMPLES)/node_modules/ready
	@.venv-lowest/bin/python scripts/fetch_tools.py $(TEST_TOOLS)
	@sh scripts/ensure_chromium.sh
	@cd tests/nunjucks && npm ci --silent --no-audit
	.venv-lowest/bin/pytest -q -n auto -k "not frameworks" $(ARGS)

lint: .venv/ready $(TYPESCRIPT)/node_modules/ready $(EXAMPLES)/node_modules/ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy --strict
	.venv/bin/lint-imports
	cd $(TYPESCRIPT) && npm run --silent lint
	cd $(EXAMPLES) && npm run --silent lint

bench: .venv/ready $(TYPESCRIPT)/node_modules/ready
	@.venv/bin/python scripts/fetch_tools.py sops age-keygen cue
	.venv/bin/python -m benchmarks $(ARGS)

docs: .venv/ready
	.venv/bin/python scripts/command_reference.py > docs/commands.md

# Needs uv.
pins:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate --all-extras \
		pyproject.toml requirements.in -o requirements.txt

%/node_modules/ready: %/package-lock.json | .venv/ready
	@.venv/bin/python scripts/fetch_tools.py npm
	cd $* && npm ci --silent --no-audit
	@touch $@

.venv/ready: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet -r requirements.txt
	.venv/bin/pip install --quiet --no-deps --no-build-isolation -e .
	@touch $@

.venv-lowest/ready: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv-lowest
	.venv-lowest/bin/pip install --quiet -r requirements.txt
	.venv-lowest/bin/python scripts/lowest_versions.py > .venv-lowest/lowest.txt
	.venv-lowest/bin/pip install --quiet --no-warn-conflicts -r .venv-lowest/lowest.txt
	.venv-lowest/bin/pip install --quiet --no-deps --no-build-isolation -e .
	@touch $@

.venv-demo/ready: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet -c requirements.txt hatchling editables py-rattler
	.venv-demo/bin/pip install --quiet -c requirements.txt --no-build-isolation -e .
	@touch $@
