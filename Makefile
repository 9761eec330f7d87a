PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test discre-model accurate-model multilingual-model fast-model satoke-model

demo: .venv/installed
	$(BIN)/discre parse examples/posts.csv

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

.venv/installed: setup.py constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt torch
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

# Rebuilds `discre`, from public sources. It needs spaCy's en_core_web_lg.
discre-model: .venv/installed
	$(BIN)/accelerate launch -m training.tagger training/recipes/tagger.yaml
	$(BIN)/accelerate launch -m training.discre training/recipes/discre.yaml
	$(BIN)/python -m training.publish.bundle runs/discre

# Rebuild the adapters, going on from those of the first release, which git's history holds. They download their encoders.
FIRST_RELEASE := 799291f
accurate-model multilingual-model: %-model: .venv/installed
	mkdir -p runs/first/$*
	git archive $(FIRST_RELEASE):modeling_discre/pretrained/$* | tar -x -C runs/first/$*
	$(BIN)/accelerate launch -m training.linker training/recipes/$*.yaml
	$(BIN)/python -m training.linker.calibrate runs/$*
	$(BIN)/python -m training.publish.bundle runs/$* --as $*

# Rebuilds the default model. It needs spaCy's en_core_web_lg.
fast-model: .venv/installed
	$(BIN)/python -m training.student.teacher runs/teacher.jsonl
	$(BIN)/accelerate launch -m training.student training/recipes/fast.yaml
	$(BIN)/accelerate launch -m training.student.judge training/recipes/fast_judge.yaml
	$(BIN)/python -m training.linker.calibrate runs/fast
	$(BIN)/python -m training.publish.bundle runs/fast

# Rebuilds the bundled SATokE, in a few minutes. It needs spaCy's en_core_web_sm and en_core_web_lg.
satoke-model: .venv/installed
	$(BIN)/accelerate launch -m training.satoke training/recipes/satoke.yaml
	$(BIN)/python -m training.publish.bundle runs/satoke
