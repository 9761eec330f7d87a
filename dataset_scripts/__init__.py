"""The clone's entry point to the builders: `python -m dataset_scripts NAME -o FOLDER`, or `load(NAME)`.

Each module of `modeling_discre.data` can be imported from here too, and is the same module under both names.
"""

import pkgutil
import sys
from importlib import import_module

from modeling_discre import data
from modeling_discre.data.catalogue import load

__all__ = ["load"]

for _name in (module.name for module in pkgutil.iter_modules(data.__path__)):
    sys.modules[f"{__name__}.{_name}"] = globals()[_name] = import_module(f"{data.__name__}.{_name}")
