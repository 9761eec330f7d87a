"""Every name, argument, flag and `-m` name of release 0.1.0 still works. tests/training checks those of training/."""

import inspect
import runpy
import sys
from importlib import import_module
from pathlib import Path

import pytest
import typer

from discre_cli.main import app

LINES = Path(__file__).with_name("released_interface.txt").read_text().splitlines()
RELEASED = {module: entries for module, *entries in map(str.split, LINES) if module != "#"}
_ROWS = """
    --text --output -o --text-column --id-column --keep --group-by --model --device --format --encoding --delimiter
    --no-header --sheet --on-error --max-chars --resume --batch-size --workers --scheduler --quiet -q
"""
FLAGS = {"parse": _ROWS, "embed": f"{_ROWS} --level", "evaluate": "--model --device --json"}
DATASET_FLAGS = """
    --output -o --push-to-hub --private --config --data --labels --relation-types --posts-per-type --posteriors
    --processor --seed
"""


def fault(module, entry):
    """Why a released entry, such as `Parser.read(path,limit=,*,strict=)`, can't be used as it was; or None."""
    name, called, arguments = entry.rstrip(")").partition("(")
    found = module
    for part in name.split("."):
        if not hasattr(found, part):
            return "it is gone"
        owner, found = found, getattr(found, part)
    if not called:
        return None
    signature = inspect.signature(found)
    if inspect.isclass(owner) and inspect.isfunction(inspect.getattr_static(owner, part)):
        signature = signature.replace(parameters=list(signature.parameters.values())[1:])
    before, _, after = arguments.partition("*")
    positional, named = ([word.rstrip("=") for word in side.split(",") if word] for side in (before, after))
    required = [word for word in arguments.split(",") if word.isidentifier()]
    try:
        signature.bind(**dict.fromkeys(required))
        signature.bind(**dict.fromkeys(positional + named))
        bound = signature.bind(*positional, **dict.fromkeys(named))
    except TypeError as error:
        return str(error)
    moved = [word for word in positional if bound.arguments.get(word) != word]
    return f"{moved[0]} has another position" if moved else None


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("fault(module,entry)", None),
        ("absent", "it is gone"),
        ("fault(module,entry=)", "missing a required argument: 'entry'"),
        ("fault(module,entry,*,more=)", "got an unexpected keyword argument 'more'"),
        ("fault(entry,module)", "entry has another position"),
    ],
)
def test_the_check_notices_each_kind_of_change(entry, expected):
    assert fault(type("Module", (), {"fault": staticmethod(fault)}), entry) == expected


def test_every_released_name_takes_its_arguments():
    found = {
        f"{name}.{entry.partition('(')[0]}": fault(import_module(name), entry)
        for name, entries in RELEASED.items()
        for entry in entries
    }
    assert len(found) > 500
    faults = [f"{name}: {reason}" for name, reason in found.items() if reason]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("command", FLAGS)
def test_every_released_flag_is_there(command):
    options = {name for option in typer.main.get_command(app).commands[command].params for name in option.opts}
    assert set(FLAGS[command].split()) - options == set()


@pytest.mark.parametrize(("module", "words"), [("discre_cli", " ".join(FLAGS)), ("dataset_scripts", DATASET_FLAGS)])
def test_a_released_module_runs(module, words, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["", "--help"])
    monkeypatch.setenv("COLUMNS", "200")
    with pytest.raises(SystemExit, match="0"):
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    assert set(words.split()) - set(capsys.readouterr().out.split()) == set()
