# Each target sets up what it needs in $(ENV). Only Python 3.11 or later is required.
PYTHON ?= python3
ENV ?= .venv-make
BIN := $(ENV)/bin

BENCHMARKS ?= standalone default verdict spectral mixture fusion assign preparation startup million \
	large_kinds sampling dask_workers sweep quality many vectors counts ablation logs sequences \
	study_options adjusting steering

# The tests that lean most on libraries. OLDEST_TESTS=tests runs all.
OLDEST_TESTS ?= tests/io tests/reading tests/test_table_files.py tests/kinds/test_image.py \
	tests/kernels/test_jit.py tests/tools/test_transformers.py tests/model/test_frozen_models.py \
	tests/partitioned/test_dask.py tests/partitioned/test_streaming.py tests/test_cli.py
PYTEST_ARGS ?= -n auto --dist loadfile

.PHONY: demo test test-oldest test-encoders lint bench clean

demo: $(ENV)/has-allsorts
	$(BIN)/allsorts demo -o demo-output

test: $(ENV)/has-test
	$(BIN)/pytest $(PYTEST_ARGS)

test-oldest: $(ENV)/has-oldest
	$(ENV)/oldest/bin/pytest -p no:cacheprovider $(PYTEST_ARGS) $(OLDEST_TESTS)

# This installs PyTorch, and downloads two models of about 90 MB each.
test-encoders: $(ENV)/has-test $(ENV)/has-encoders
	ALLSORTS_TEST_ENCODERS=1 $(BIN)/pytest tests/encoders

lint: $(ENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# An hour and a quarter on two quiet cores. Some need ALLSORTS_DATA: see docs/benchmarks.md.
bench: $(ENV)/has-peers
	set -e; for name in $(BENCHMARKS); do $(BIN)/python benchmarks/$$name.py $$(case $$name in \
		(fusion) echo --snf-python $(ENV)/snf/bin/python;; (million) echo --tenfold;; \
		(logs) echo --tenfold --dask;; (sequences) echo --peer-python $(ENV)/sequenzo/bin/python;; \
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

# Each dependency at the lowest version that pyproject.toml allows, which pip cannot ask for.
$(ENV)/has-oldest: $(ENV)/has-allsorts
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(ENV)/oldest
	$(BIN)/uv pip install --quiet --python $(ENV)/oldest --resolution lowest-direct -e ".[test]"
	touch $@

# aeon pins an older Numba than it needs, snfpy needs an older scikit-learn, and sequenzo brings a lot.
$(ENV)/has-peers: $(ENV)/has-test benchmarks/requirements.txt
	$(BIN)/python -m pip install --quiet -c constraints.txt -r benchmarks/requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps aeon==1.6.0
	$(PYTHON) -m venv $(ENV)/snf
	$(ENV)/snf/bin/python -m pip install --quiet snfpy==0.2.2 "scikit-learn==1.5.*"
	$(PYTHON) -m venv $(ENV)/sequenzo
	$(ENV)/sequenzo/bin/python -m pip install --quiet sequenzo==0.1.42 rapidfuzz
	touch $@
