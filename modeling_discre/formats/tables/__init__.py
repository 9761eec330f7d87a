"""Reads tables as people have them, a row at a time."""

from .finding import FORMATS, table_files
from .opening import open_table
from .table import ReadOptions, Row, Table, as_text

__all__ = ["FORMATS", "ReadOptions", "Row", "Table", "as_text", "open_table", "table_files"]
