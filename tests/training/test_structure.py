"""Imports run one way, and what release 0.1.0 offered in training/ is still there."""

import runpy
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from importlinter.cli import lint_imports

from training.discre.options import DataArguments
from training.shared.recipe import parse_recipe

ROOT = Path(__file__).parents[2]
_, *LINES = Path(__file__).with_name("released_names.txt").read_text().splitlines()
RELEASED = {module: names for module, *names in map(str.split, LINES)}
# The meaning objective, the speed target and the page of the second docs generator are gone on purpose.
RETIRED = {"add_meanings", "SENTENCE_SIZE", "SPEED_TARGET", "PAGE"}


def test_imports_run_one_way(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    assert lint_imports(no_cache=True) == 0, capsys.readouterr().out


def test_every_released_name_imports():
    modules = {module: import_module(module) for module in RELEASED}
    missing = {name for module, names in RELEASED.items() for name in names if not hasattr(modules[module], name)}
    assert missing == RETIRED


def test_a_released_name_is_the_present_object():
    from training.runs import write_facts

    from modeling_discre.train.facts import write_facts as present

    names = {}
    exec("from training.discre_data import *", names)
    assert write_facts is present and names["ExampleMaker"].__module__ == "training.discre.data"
    with pytest.raises(ImportError):
        from training.runs import nothing  # noqa: F401


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize(
    ("module", "flag"),
    [
        ("bundle", "--output"),
        ("classifier", "--text_pair_column"),
        ("discre", "--meaning_encoder"),
        ("publish", "--private"),
        ("satoke", "--fit_epochs"),
        ("scale", "--lengths"),
        ("speed", "--rounds"),
        ("tagger", "--vocab_size"),
        ("experiments.figures", "--checkpoint"),
        ("experiments.ingredients", "STEP"),
        ("experiments.report", "--add"),
        ("experiments.satoke", "--folds"),
        ("experiments.satoke_docs", "model cards"),
        ("experiments.tables", "--rows"),
    ],
)
def test_a_released_command_runs(module, flag, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["", "--help"])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_module(f"training.{module}", run_name="__main__", alter_sys=True)
    assert flag in capsys.readouterr().out


def test_a_moved_command_runs_in_a_fresh_interpreter():
    """As `accelerate launch -m` starts it."""
    done = subprocess.run([sys.executable, "-m", "training.scale", "--help"], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0 and "--lengths" in done.stdout


def test_the_meaning_flags_are_accepted_and_not_recorded():
    with pytest.warns(UserWarning, match="no effect"):
        (options,) = parse_recipe(DataArguments, argv=["--meaning_encoder", "a/b", "--meaning_weight", "2"])
    assert options.facts() == DataArguments().facts()
