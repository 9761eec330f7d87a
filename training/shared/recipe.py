"""Reads a YAML recipe, with overrides from the command line."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

import yaml
from transformers import HfArgumentParser

_DECISIVE = (
    *("num_train_epochs", "max_steps", "per_device_train_batch_size", "gradient_accumulation_steps", "world_size"),
    *("learning_rate", "lr_scheduler_type", "warmup_steps", "weight_decay", "seed"),
)


def parse_recipe(*dataclasses: type, argv: Sequence[str] | None = None) -> tuple[Any, ...]:
    """Fills the dataclasses from `RECIPE.yaml [--any_field value ...]`."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = HfArgumentParser(dataclasses)
    if words and not words[0].startswith("-"):
        path = Path(words.pop(0))
        try:
            recipe = yaml.safe_load(path.read_text(encoding="utf-8")) or {}
        except (OSError, yaml.YAMLError) as error:
            sys.exit(f"Cannot read the recipe {path}: {error}. There are recipes in training/recipes/.")
        if not isinstance(recipe, dict):
            sys.exit(f"The recipe {path} must hold `field: value` lines. There are recipes in training/recipes/.")
        if unknown := sorted(set(recipe) - {action.dest for action in parser._actions}):
            sys.exit(f"The recipe {path} has unknown fields: {', '.join(unknown)}. --help lists the known ones.")
        parser.set_defaults(**recipe)
        for action in parser._actions:
            action.required = action.required and action.dest not in recipe
    return tuple(parser.parse_args_into_dataclasses(words, look_for_args_file=False))


def _without_path(value: str) -> str:
    """A relative path looks like a Hub id when it has two parts. It is one unless that file or its folder exists."""
    prefix, location = re.fullmatch(r"((?:spacy|hub):)?(.*)", value, re.DOTALL).groups("")  # type: ignore[union-attr]
    owner = location.partition("/")[0]
    if re.fullmatch(r"\w[\w.-]*/[\w.-]+", location) and owner != "runs" and not Path(owner).is_dir():
        return value
    return prefix + (PureWindowsPath(location).name or location)  # it splits at either kind of slash


def without_paths(facts: dict[str, Any]) -> dict[str, Any]:
    """A run's record, with each file or folder in its recipes named without its path."""

    def clean(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(clean, value))
        return _without_path(value) if isinstance(value, str) else value

    cleaned = {"recipe": {name: clean(value) for name, value in facts["recipe"].items()}} if "recipe" in facts else {}
    return facts | cleaned | ({"init_from": without_paths(facts["init_from"])} if facts.get("init_from") else {})


def recipe_facts(arguments: Any, **options: Any) -> dict[str, Any]:
    """The settings that decide a run's result, for its record."""
    return without_paths({"recipe": {**options, **{name: getattr(arguments, name) for name in _DECISIVE}}})["recipe"]
