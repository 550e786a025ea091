# Each target does its own set-up, in .venv.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
STARTER = spacy_relsurf/starter
PARSER = en_core_web_sm
CONDA = $(shell command -v micromamba || command -v mamba || command -v conda)

.PHONY: demo test lint install compile
.DELETE_ON_ERROR:

demo: compile
	$(BIN)/relsurf train $(STARTER) --output training/demo
	@while read -r question; do echo; echo "> $$question"; \
		$(BIN)/relsurf ask training/demo "$$question" --explain | sed '/^SELECT/,$$d'; \
	done < $(STARTER)/examples.txt
	$(BIN)/relsurf evaluate training/demo $(STARTER)/test.jsonl

test: install
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: $(VENV)/.package
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy spacy_relsurf

install: compile $(VENV)/.parser

# Does nothing unless a compiled file has changed.
compile: $(VENV)/.package
	$(BIN)/python setup.py --quiet build_ext --inplace

$(VENV)/.package: setup.cfg pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

# spaCy serves its models from GitHub. Where that is out of reach, conda-forge has the same package.
$(VENV)/.parser: | $(VENV)/.package
	$(BIN)/python -m spacy download $(PARSER) 2> $(VENV)/download.log || $(MAKE) parser-from-conda
	$(BIN)/python -c 'import $(PARSER)'
	touch $@

.PHONY: parser-from-conda
parser-from-conda:
	@test -n "$(CONDA)" || { echo "Could not download $(PARSER) (see $(VENV)/download.log)," \
		"and there is no micromamba, mamba or conda to get it from conda-forge."; exit 1; }
	rm -rf $(VENV)/conda
	$(CONDA) create --yes --quiet --prefix $(abspath $(VENV))/conda --override-channels \
		--channel conda-forge --no-deps spacy-model-$(PARSER)
	find $(VENV)/conda -name '$(PARSER)*' -type d -prune -exec cp -R {} \
		"$$($(BIN)/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')" ';'
	rm -rf $(VENV)/conda
