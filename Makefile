# Each target sets up what it needs in $(ENV). Only Python 3.11 or later is required.
PYTHON ?= python3
ENV ?= .venv-make
BIN := $(ENV)/bin

BENCHMARKS ?= standalone default spectral mixture fusion assign preparation startup million \
	large_kinds sampling dask_workers sweep quality

.PHONY: demo test test-encoders lint bench clean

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

# Twenty minutes on a quiet machine. Some need ALLSORTS_DATA: see docs/benchmarks.md.
bench: $(ENV)/has-peers
	set -e; for name in $(BENCHMARKS); do $(BIN)/python benchmarks/$$name.py $$(case $$name in \
		(fusion) echo --snf-python $(ENV)/snf/bin/python;; (million) echo --tenfold;; \
		(quality) echo --seeds 3;; esac); done

clean:
	rm -rf $(ENV) demo-output

$(ENV)/has-allsorts: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(ENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e .
	touch $@

$(ENV)/has-test $(ENV)/has-lint $(ENV)/has-encoders: $(ENV)/has-%: $(ENV)/has-allsorts
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e ".[$*]"
	touch $@

# aeon pins an older Numba than it needs, and snfpy needs an older scikit-learn than we run on.
$(ENV)/has-peers: $(ENV)/has-test benchmarks/requirements.txt
	$(BIN)/python -m pip install --quiet -c constraints.txt -r benchmarks/requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps aeon==1.6.0
	$(PYTHON) -m venv $(ENV)/snf
	$(ENV)/snf/bin/python -m pip install --quiet snfpy==0.2.2 "scikit-learn==1.5.*"
	touch $@
