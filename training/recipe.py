"""Reads a YAML recipe, with overrides from the command line."""

import sys
from collections.abc import Sequence
from pathlib import Path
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


def _without_path(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_path(item) for item in value]
    return Path(value).name if isinstance(value, str) and Path(value.split(":")[-1]).is_absolute() else value


def recipe_facts(arguments: Any, **options: Any) -> dict[str, Any]:
    """The settings that decide a run's result, for its record. A folder is named without its path."""
    settings = {**options, **{name: getattr(arguments, name) for name in _DECISIVE}}
    return {name: _without_path(value) for name, value in settings.items()}
