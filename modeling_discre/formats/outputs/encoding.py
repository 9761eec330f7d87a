"""Turns results into bytes. The bytes of one batch can be appended to those of the batch before."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from ..tables import as_text
from .results import Record, column, free_names, vector_matrix
from .schema import HEADS, WHOLES

EXCEL_CELL = 32_767  # characters
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_GUARDED = f"^'{_FORMULA[1:]}"
_BARE_NAME = r"^[+\-@][\pL\pN_.\-]*$"  # -5, @ana, -x7Yz: these call nothing, and have to join back
_PROSE = ("text", *HEADS, *WHOLES)
_ROW_GROUP = 2000  # rows, at least
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=as_text)


def encode_records(records: Iterable[Record]) -> bytes:
    """JSON Lines. Characters that some programs take for a line end, or a terminal for a command, are escaped."""
    lines = "".join([_ENCODER.encode(record) + "\n" for record in records])
    for character in "\x85\x9b\u2028\u2029":
        lines = lines.replace(character, f"\\u{ord(character):04x}")
    return lines.encode(errors="backslashreplace")


def _inert(cells: Any, prose: bool) -> Any:
    """Puts an apostrophe before what a spreadsheet would run as a formula."""
    guarded = pc.replace_substring_regex(cells, _FORMULA, r"'\1", max_replacements=1)
    return guarded if prose else pc.if_else(pc.match_substring_regex(cells, _BARE_NAME), cells, guarded)


def is_guarded(cells: Any) -> Any:
    """Whether each cell of a CSV starts with the apostrophe that keeps a spreadsheet from running it."""
    return pc.match_substring_regex(cells, _GUARDED).fill_null(False)


def unguarded(cells: Any) -> Any:
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    guarded = is_guarded(cells)
    return pc.replace_with_mask(cells, guarded, pc.binary_replace_slice(cells.filter(guarded), 0, 1, ""))


def offsets_for_csv(table: pa.Table, names: Sequence[str]) -> pa.Table:
    """Moves the named offsets to where they index the `text` cell with its apostrophe.

    A span at the very start takes the apostrophe in, as its own cell does.
    """
    moves = pc.fill_null_forward(pc.match_substring_regex(table["text"], _FORMULA))  # a long text is given once
    for name in names:
        moved = pc.and_(moves, pc.greater(table[name], 0)).cast(pa.int64())
        table = table.set_column(table.column_names.index(name), name, pc.add(table[name], moved))
    return table


def count_long_cells(table: pa.Table) -> int:
    """The cells that Excel would spill into further rows."""
    texts = [cells for cells in table.columns if cells.type in (pa.string(), pa.large_string())]
    return sum(pc.sum(pc.greater(pc.utf8_length(cells), EXCEL_CELL)).as_py() or 0 for cells in texts)


def encode_csv(table: pa.Table, header: bool, dimension: int | None = None, labels: Sequence[str] = ()) -> bytes:
    """With a `dimension`, the `embedding` list becomes a column per dimension, which `labels` may name."""
    spread = {}
    if dimension is not None:
        vectors = vector_matrix(table, dimension).T
        labels = labels or [f"embedding_{index}" for index in range(dimension)]
        spread = {name: pa.array(cells, from_pandas=True) for name, cells in zip(labels, vectors, strict=True)}
        table = table.drop_columns("embedding")
    columns = []
    for name, cells in zip(table.column_names, table.columns, strict=True):
        if not (pa.types.is_primitive(cells.type) or cells.type == pa.string()):
            cells = column(cells.to_pylist(), pa.string())
        columns.append(_inert(cells, name in _PROSE) if cells.type == pa.string() else cells)
    names = _inert(pa.array(free_names(table.column_names, spread)), prose=False).to_pylist()
    sink = pa.BufferOutputStream()
    table = pa.Table.from_arrays([*columns, *spread.values()], [*names, *spread])
    pyarrow.csv.write_csv(table, sink, pyarrow.csv.WriteOptions(include_header=header, batch_size=256))
    return sink.getvalue().to_pybytes()


def npy_header(rows: int, dimension: int) -> bytes:
    """NumPy leaves room in it for any number of rows, so that it can be filled in once they are counted."""
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": (rows, dimension)})
    return header.getvalue()


def encode_arrow(table: pa.Table) -> bytes:
    sink = io.BytesIO()  # Arrow's own buffer doubles as it grows, and would then be copied
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue()


def decode_arrow(path: Path) -> Iterator[pa.Table]:
    """The tables of a file to which `encode_arrow` results were appended."""
    with pa.OSFile(str(path)) as file:
        while file.tell() < file.size():
            yield pa.ipc.open_stream(file).read_all()


def _row_groups(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Joins the small batches of a slow model."""
    held: list[pa.Table] = []
    for table in tables:
        held.append(table)
        if sum(map(len, held)) >= _ROW_GROUP or sum(part.nbytes for part in held) > 1 << 24:
            yield pa.concat_tables(held)
            held = []
    if held:
        yield pa.concat_tables(held)


def write_parquet(tables: Iterable[pa.Table], sink: Any, facts: dict[str, Any]) -> None:
    """`facts` go into the file's metadata, as JSON under `discre`."""
    tables = _row_groups(tables)
    first = next(tables)
    schema = first.schema.with_metadata({"discre": json.dumps(facts)})
    plain = [field.name for field in schema if not pa.types.is_nested(field.type)]  # vectors gain nothing from these
    options = {"use_dictionary": plain, "write_statistics": plain, "compression": dict.fromkeys(plain, "snappy")}
    with pq.ParquetWriter(sink, schema, **options) as writer:
        writer.write_table(first)
        for table in tables:
            pa.default_memory_pool().release_unused()  # or the freed tables of vectors add a tenth to the peak
            writer.write_table(table)


def encode_parquet(table: pa.Table, facts: dict[str, Any]) -> bytes:
    sink = pa.BufferOutputStream()
    write_parquet([table], sink, facts)
    return sink.getvalue().to_pybytes()
