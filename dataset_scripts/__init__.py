"""A builder per dataset. `python -m dataset_scripts NAME -o FOLDER` writes one as Parquet; `load` opens it here."""

from .catalogue import load

__all__ = ["load"]
