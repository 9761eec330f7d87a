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

# Rebuild the adapters, going on from earlier ones that git's history holds. They download their encoders.
START := f78f5a3
runs/start/%:
	git archive $(START):modeling_discre/pretrained/$* --prefix $@/ | tar -x

# The second round keeps the first pass as it is, draws other passages, and ends halfway back to the first round.
accurate-model: .venv/installed runs/start/accurate
	$(BIN)/accelerate launch -m training.linker training/recipes/accurate.yaml --output_dir runs/first_round
	$(BIN)/accelerate launch -m training.linker training/recipes/accurate.yaml --init_from runs/first_round \
		--cut_documents 0.005 --cut_passages 0 --cutter_learning_rate 0 \
		--seed 44 --learning_rate 0.00018 --pair_signal_bias 0.6 --start_share 0.5 --output_dir runs/second_round
	$(BIN)/accelerate launch -m training.linker training/recipes/accurate_hard.yaml
	$(BIN)/python -m training.linker.calibrate runs/accurate
	$(BIN)/python -m training.publish.bundle runs/accurate --as accurate

multilingual-model: .venv/installed runs/start/multilingual
	$(BIN)/accelerate launch -m training.linker training/recipes/multilingual.yaml
	$(BIN)/python -m training.linker.calibrate runs/multilingual
	$(BIN)/python -m training.publish.bundle runs/multilingual --as multilingual

# Rebuilds the default model. It needs spaCy's en_core_web_lg.
fast-model: .venv/installed
	$(BIN)/python -m training.student.teacher runs/teacher.jsonl
	$(BIN)/accelerate launch -m training.student training/recipes/fast.yaml
	$(BIN)/accelerate launch -m training.student training/recipes/fast_hard.yaml
	$(BIN)/accelerate launch -m training.student.judge training/recipes/fast_judge.yaml
	$(BIN)/python -m training.linker.calibrate runs/fast
	$(BIN)/python -m training.publish.bundle runs/fast

# Rebuilds the bundled SATokE, in a few minutes. It needs spaCy's en_core_web_sm and en_core_web_lg.
satoke-model: .venv/installed
	$(BIN)/accelerate launch -m training.satoke training/recipes/satoke.yaml
	$(BIN)/python -m training.publish.bundle runs/satoke
