PYTHON ?= python3
VENV := .venv
export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)
export DVC_NO_ANALYTICS := 1
# Tests and peers also download for themselves, and a timeout of over 24 days overflows in the hub's client.
export HF_HUB_ETAG_TIMEOUT := 86400

# The versions that the recorded figures were measured with; pyproject.toml holds the ranges that work.
CONSTRAINTS := torch==2.13.0

# An interpreter for `make test-newest`. By default, micromamba installs NEWEST_VERSION from conda-forge.
NEWEST_VERSION := 3.15
NEWEST_PYTHON ?= $(VENV)-conda-$(NEWEST_VERSION)/bin/python
NEWEST_VENV := $(VENV)-newest
NEWEST_PACKAGES := lazy-loader lightgbm pytest pytest-timeout safetensors scikit-learn skops

.PHONY: repro test test-newest lint regression bench shipped feedback

repro: $(VENV)/installed
	dvc repro
	@cat results/leaderboard.txt

test: $(VENV)/installed
	OMP_NUM_THREADS=1 pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# Saves and loads estimators with the latest SciPy and scikit-learn, which older Pythons can't install.
test-newest: $(filter $(VENV)-conda-%,$(NEWEST_PYTHON))
	$(NEWEST_PYTHON) -m venv --clear $(NEWEST_VENV)
	$(NEWEST_VENV)/bin/pip install --quiet --no-compile --only-binary :all: $(NEWEST_PACKAGES)
	OMP_NUM_THREADS=1 PYTHONPATH=src $(NEWEST_VENV)/bin/pytest --noconftest tests/learners/test_saved_estimators.py

$(VENV)-conda-%/bin/python:
	micromamba create --quiet --yes --prefix "$(CURDIR)/$(VENV)-conda-$*" --override-channels --channel conda-forge python=$*

lint: $(VENV)/installed
	ruff check .
	ruff format --check .
	mypy
	lint-imports --no-cache --no-logo

# Also checks subsets of the real corpora where ACCENTLAB_CORPORA names their folder.
regression: $(VENV)/installed
	python tools/regression.py $(if $(ONLY),--only $(ONLY))

bench: $(VENV)/installed
	python benchmarks/run.py $(ONLY)

shipped: $(VENV)/installed
	python tools/build_shipped.py $(ACCENTLAB_CORPORA) $(ONLY)

# The table in docs/scoring.md.
feedback: $(VENV)/installed
	python tools/feedback.py $(ACCENTLAB_CORPORA) $(SCORER)

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	printf '%s\n' $(CONSTRAINTS) > $(VENV)/constraints.txt
	$(VENV)/bin/pip install --quiet $(PIP_OPTIONS) --constraint $(VENV)/constraints.txt --editable '.[opensmile,serve,cluster,dev]'
	touch $@
