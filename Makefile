# Each target sets up what it needs in $(ENV). Only Python 3.11 or later is required.
PYTHON ?= python3
ENV ?= .venv-make
BIN := $(ENV)/bin

.PHONY: demo test test-encoders lint clean

demo: $(ENV)/has-allsorts
	$(BIN)/allsorts demo -o demo-output

test: $(ENV)/has-test
	$(BIN)/pytest $(PYTEST_ARGS)

# This installs PyTorch, and downloads two models of about 90 MB each.
test-encoders: $(ENV)/has-test $(ENV)/has-encoders
	ALLSORTS_TEST_ENCODERS=1 $(BIN)/pytest tests/encoders $(PYTEST_ARGS)

lint: $(ENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

clean:
	rm -rf $(ENV) demo-output

$(ENV)/has-allsorts: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(ENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e .
	touch $@

$(ENV)/has-test $(ENV)/has-lint $(ENV)/has-encoders: $(ENV)/has-%: $(ENV)/has-allsorts
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e ".[$*]"
	touch $@
