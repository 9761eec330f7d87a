"""Checks where a study's files are to go before the work starts, and writes each whole or not at all."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..formats.outputs import encoding
from ..formats.places import check_local
from ..runs.finishing import FACTS, check_apart

TABLE_ENDINGS = (".csv", ".parquet", ".jsonl")


def checked_path(output: str | os.PathLike, endings: Sequence[str], inputs: Sequence[str] = ()) -> Path:
    path = Path(output).expanduser()
    check_local(output)
    if path.suffix.lower() not in endings or path.is_dir():
        raise ValueError(f"Cannot write {os.fspath(output)!r}. Name a file that ends in {', '.join(endings)}.")
    check_apart(path.resolve(), inputs)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise PermissionError(f"Cannot write in {path.parent}. Choose another folder.")
    return path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A place to write, which becomes `path` if all goes well."""
    with tempfile.TemporaryDirectory(dir=path.resolve().parent, prefix=".discre-") as folder:
        yield (unfinished := Path(folder, path.name))
        unfinished.replace(path.resolve())


def table_bytes(tables: Iterable[pa.Table], ending: str) -> Iterator[bytes]:
    for number, table in enumerate(tables):
        yield encoding.encode_csv(table, not number) if ending == ".csv" else encoding.encode_records(table.to_pylist())


def write_tables(tables: Iterable[pa.Table], path: Path, facts: dict[str, Any]) -> None:
    """`facts` go inside a Parquet file, and beside any other."""
    with replacing(path) as unfinished:
        if path.suffix.lower() == ".parquet":
            return encoding.write_parquet(tables, unfinished, facts)
        with unfinished.open("wb") as file:
            file.writelines(table_bytes(tables, path.suffix.lower()))
    path.with_name(f"{path.name}.{FACTS}").write_text(json.dumps(facts, indent=2) + "\n", encoding="utf-8")
