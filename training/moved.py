"""Keeps the import paths and `-m` names of release 0.1.0 working, wherever their code lives now."""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.abc import InspectLoader, MetaPathFinder
from importlib.machinery import ModuleSpec
from typing import Any

# Each released module, and the modules that hold its names. `python -m` runs the first.
MOVED = {
    "bundle": "publish.bundle",
    "cards": "publish.cards shared.cards modeling_discre.train.card",
    "classifier": "classifier.run",
    "classifier_data": "classifier.data",
    "commands": "shared.commands",
    "discre": "discre.run",
    "discre_data": "discre.data",
    "discre_dev": "discre.dev",
    "discre_options": "discre.options",
    "distillation": "discre.distillation",
    "encoder_features": "shared.encoder_features",
    "experiments.measures": "shared.measures modeling_discre.metrics",
    "experiments.report": "publish.report",
    "experiments.satoke_docs": "publish.report experiments.satoke_rendering experiments.results",
    "experiments.tasks": "shared.tasks",
    "experiments.verdicts": "experiments.claims experiments.headline",
    "gold": "shared.gold",
    "mixture": "shared.mixture",
    "offensive_words": "shared.offensive_words",
    "phrases": "discre.phrases",
    "provenance": "shared.provenance modeling_discre.train.provenance",
    "publish": "publish.upload shared.hub",
    "recipe": "shared.recipe",
    "runs": "shared.mixture modeling_discre.train.resuming modeling_discre.train.facts",
    "scale": "benchmarks.scale",
    "scores": "modeling_discre.metrics shared.measures experiments.lookups",
    "speed": "benchmarks.speed",
    "tagger": "tagger.run tagger.scoring",
    "tagger_data": "tagger.data shared.treebanks",
    "transfer": "discre.transfer",
}
RENAMED = {"TWEET_LABELS": "POST_LABELS", "Target": "Line", "TARGETS": "LINES"}

_SOURCE = """
from training.moved import released_names
__getattr__ = released_names({old!r})
if __name__ == "__main__":
    import runpy
    runpy.run_module({new!r}, run_name="__main__", alter_sys=True)
"""


def _homes(module: str) -> list[str]:
    homes = MOVED.get(module.removeprefix("training."), "").split() if module.startswith("training.") else []
    return [home if home.startswith("modeling_discre.") else f"training.{home}" for home in homes]


def released_names(module: str) -> Callable[[str], Any]:
    """The `__getattr__` of a released module. One that has become a package calls this itself."""

    def look_up(name: str) -> Any:
        homes = map(import_module, _homes(module))
        if name == "__all__":
            return [name for home in homes for name in vars(home) if not name.startswith("_")]
        for home in homes if not name.startswith("__") else ():
            if hasattr(home, RENAMED.get(name, name)):
                return getattr(home, RENAMED.get(name, name))
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return look_up


class _MovedModules(MetaPathFinder, InspectLoader):
    """Stands in for the released modules that have no file any more."""

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(fullname, self, origin=__file__) if _homes(fullname) else None

    def get_source(self, fullname: str) -> str:
        return _SOURCE.format(old=fullname, new=_homes(fullname)[0])


def install() -> None:
    sys.meta_path.append(_MovedModules())  # last, so that a real file always wins
