"""The earlier runs that a recipe builds on."""

from pathlib import Path

from modeling_discre.train import provenance


def require_run(checkpoint: str | Path) -> None:
    """Recipes name each other's folders in runs/. A missing one would be taken for a Hub id."""
    if Path(checkpoint).parts[:1] == ("runs",) and not Path(checkpoint).is_dir():
        raise OSError(f"{checkpoint} doesn't exist. First run the recipe that makes it, or name another checkpoint.")


def sources_of(checkpoint: str | Path) -> set[str]:
    """The sources that an earlier run, or any other folder or Hub id, records."""
    require_run(checkpoint)
    return provenance.sources_of(checkpoint)
