"""What every checkpoint carries beside its weights: a format version, and the code that runs it."""

import shutil
from pathlib import Path
from typing import Any, ClassVar

from transformers.dynamic_module_utils import get_relative_import_files

from .pipeline import DiscourseRelationsPipeline

# Under the registered task's name, `pipeline` would ask for trust_remote_code even with the package imported.
REMOTE_TASK = "discourse-relations-remote"


def check_format_version(found: int, known: int, what: str) -> None:
    """Refuses what a later release stored, instead of misreading it."""
    if found > known:
        raise ValueError(f"{what} has format version {found}, and this release reads up to {known}. Upgrade discre.")


def copy_code(modules: list[str], folder: str | Path) -> None:
    """Copies sibling modules, and those that they import, into a checkpoint."""
    files = {str(Path(__file__).with_name(f"{module}.py")) for module in modules}
    for file in map(Path, files.union(*map(get_relative_import_files, files))):
        if file.resolve() != Path(folder, file.name).resolve():
            shutil.copyfile(file, Path(folder, file.name))


class SavesCode:
    """Makes a model's saved folder load with `trust_remote_code=True` where the package isn't installed."""

    auto_map: ClassVar[dict[str, str]]
    config: Any

    def save_pretrained(self, save_directory: str | Path, *args: Any, **kwargs: Any) -> None:
        classifier = type(self).__name__.endswith("ForSequenceClassification")
        self.config.auto_map = dict(self.auto_map)
        self.config.custom_pipelines = {
            REMOTE_TASK: {
                "impl": f"pipeline.{DiscourseRelationsPipeline.__name__}",
                "pt": ["AutoModelForSequenceClassification" if classifier else "AutoModel"],
            }
        }
        if kwargs.get("is_main_process", True):
            Path(save_directory).mkdir(parents=True, exist_ok=True)
            # Remote loading fetches only the modules that the class at hand imports, so some may be absent.
            modules = [reference.split(".")[0] for reference in self.auto_map.values()]
            copy_code([name for name in modules if Path(__file__).with_name(f"{name}.py").exists()], save_directory)
        super().save_pretrained(save_directory, *args, **kwargs)  # type: ignore[misc]
