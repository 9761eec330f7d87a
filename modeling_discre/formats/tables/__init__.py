"""Reads tables as people have them, a row at a time."""

from .opening import FORMATS, open_table, table_files
from .table import ReadOptions, Row, Table, as_text

__all__ = ["FORMATS", "ReadOptions", "Row", "Table", "as_text", "open_table", "table_files"]
