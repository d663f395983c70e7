# To work in an environment that is already active, such as conda's, add BIN= to any target.
PYTHON ?= python3
BIN ?= .venv/bin/
NOTEBOOKS ?= $(wildcard notebooks/*.ipynb)
LIBSVM ?= $(wildcard ../shared/data/libsvm)
INSTALLER ?= .venv/bin/python -m pip install
INSTALLED = $(if $(BIN),.venv/installed)
LOWEST = build/lowest
LOWEST_PYTHON ?= 3.11
QUICK ?= tests/core tests/datasets tests/estimators tests/fast tests/solvers/test_hard_problems.py \
	tests/pegasos/test_cluster.py tests/viz tests/test_cli.py tests/test_data_frames.py \
	-k 'not (hundred_thousand or many_workers or closing_frees or every_combination or prompts \
		or long_run or log_loss or words_beside or forward_and_back or works_inside \
		or nothing_can_be_written)'
SYSTEM = tests/browser tests/install tests/course/test_classroom_grading.py \
	tests/book/test_running.py tests/estimators/test_scikit_learn_suite.py

.PHONY: lab install test test-system test-lowest lint bench references refresh site

lab: $(INSTALLED)
	$(BIN)python -m jupyterlab --config=tools/jupyter_config.py $(LAB_ARGS)

install: $(INSTALLED)

# The two processes fill two cores, and BLAS threads beside them would only spin.
test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)python -m pytest --nbval -n 2 --dist loadfile $(SYSTEM:%=--ignore=%)

# These act as users do: in a browser, with installers and nbgrader, by rerunning cells, and in
# scikit-learn's place.
test-system: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)python -m pytest -n 2 --dist loadfile $(SYSTEM)

# Each lower bound becomes a pin, so a bound that cannot even be installed fails too.
# uv compiles no bytecode, and without it every new process imports slowly.
test-lowest: $(INSTALLED)
	rm -rf $(LOWEST)
	$(BIN)python -m uv venv --quiet --python $(LOWEST_PYTHON) $(LOWEST)
	sed -n 's/^ *"\(.*\)>=\(.*\)",$$/\1==\2/p' pyproject.toml > $(LOWEST)/pins.txt
	$(BIN)python -m uv pip install --quiet --python $(LOWEST) --requirement $(LOWEST)/pins.txt --editable .
	OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(LOWEST)/bin/python -m pytest -n 2 --dist loadfile $(QUICK)

lint: $(INSTALLED)
	$(BIN)python -m ruff check .
	$(BIN)python -m ruff format --check .
	$(BIN)python -m mypy

bench: $(INSTALLED)
	$(BIN)python benchmarks/report.py $(LIBSVM)

references: $(INSTALLED)
	$(BIN)python -m tools.book

refresh: $(INSTALLED)
	$(BIN)python -m tools.refresh_notebooks $(NOTEBOOKS)

site: $(INSTALLED)
	$(BIN)python -m tools.site

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed; name one with: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(INSTALLER) --editable '.[course,test]'
	touch $@
