"""The options of `discre parse` and `discre embed`."""

from typing import Annotated, Any, Literal

from typer import Argument, Option

_COLUMNS, _READING, _LARGE, _MODEL = "Columns", "Reading (found from the file by default)", "Large runs", "Model"


def _option(*names: str, help: str, panel: str | None = None, metavar: str | None = "") -> Any:
    return Option(*names, help=help, rich_help_panel=panel, metavar=metavar)


Inputs = Annotated[
    list[str] | None,
    Argument(
        metavar="INPUT",
        help="Files, folders or patterns, or - for standard input: text, CSV, TSV, JSON, JSON Lines, Parquet or "
        "xlsx, compressed or not.",
    ),
]
Texts = Annotated[
    list[str] | None, _option("--text", help="A text in place of a file. Can be repeated.", metavar="TEXT")
]
Quiet = Annotated[bool, _option("--quiet", "-q", help="No progress and no summary; notes are still printed.")]
TextColumn = Annotated[
    str | None, _option(help="Default: text, message, body, full_text or the like.", panel=_COLUMNS, metavar="COLUMN")
]
IdColumn = Annotated[
    str | None,
    _option(help="Default: id, tweet_id or the like, else the position from 0.", panel=_COLUMNS, metavar="COLUMN"),
]
Keep = Annotated[
    list[str] | None,
    _option(help="Copy this column to the output, or 'all'. Can be repeated.", panel=_COLUMNS, metavar="COLUMN"),
]
GroupBy = Annotated[
    str | None,
    _option(
        help="A row per value, such as per author: class rates, or the mean vector.", panel=_COLUMNS, metavar="COLUMN"
    ),
]
Format = Annotated[
    str | None,
    _option(
        help="csv, tsv, json, jsonl, parquet, xlsx, text (a row per line) or document (a row per file).",
        panel=_READING,
        metavar="NAME",
    ),
]
Encoding = Annotated[str | None, _option(help="Such as utf-8, utf-16 or cp1252.", panel=_READING, metavar="NAME")]
Delimiter = Annotated[str | None, _option(help="One character, or 'tab'.", panel=_READING, metavar="CHAR")]
NoHeader = Annotated[bool, _option("--no-header", help="The first row is data; columns are 1, 2, 3.", panel=_READING)]
Sheet = Annotated[str | None, _option(help="The sheet of a workbook.", panel=_READING, metavar="NAME")]
OnError = Annotated[
    Literal["stop", "skip"],
    _option(help="For a row that is unreadable or too long: stop, or record it.", panel=_LARGE, metavar="stop|skip"),
]
MaxChars = Annotated[int, _option(help="The longest text accepted.", panel=_LARGE, metavar="N")]
Resume = Annotated[bool, _option("--resume", help="Continue an interrupted run.", panel=_LARGE)]
BatchSize = Annotated[int, _option(help="Rows per saved step, and per shard.", panel=_LARGE, metavar="N")]
Workers = Annotated[int | None, _option(help="Use N processes here. Needs Dask.", panel=_LARGE, metavar="N")]
Scheduler = Annotated[
    str | None, _option(help="Use a Dask cluster, by its address or scheduler file.", panel=_LARGE, metavar="ADDRESS")
]
Model = Annotated[
    str | None, _option(help="A checkpoint's folder or Hub id. Default: the bundled one.", panel=_MODEL, metavar="NAME")
]
Device = Annotated[str | None, _option(help="cpu, cuda, cuda:1 or mps.", panel=_MODEL, metavar="NAME")]


def parse(
    inputs: Inputs = None,
    text: Texts = None,
    output: Annotated[
        str | None,
        _option("--output", "-o", help="A .jsonl, .csv, .parquet or .html file, or FOLDER/ for shards.", metavar="OUT"),
    ] = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    keep: Keep = None,
    group_by: GroupBy = None,
    model: Model = None,
    device: Device = None,
    format: Format = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    no_header: NoHeader = False,
    sheet: Sheet = None,
    on_error: OnError = "stop",
    max_chars: MaxChars = 1_000_000,
    resume: Resume = False,
    batch_size: BatchSize = 2000,
    workers: Workers = None,
    scheduler: Scheduler = None,
    quiet: Quiet = False,
) -> None:
    """Find the arguments, connectives and relations of each text.

    Without -o, a terminal gets a readable view and a pipe gets JSON Lines.
    """
    _run("parse", level=None, **locals())


def embed(
    output: Annotated[
        str, _option("--output", "-o", help="A .parquet, .npy or .csv file, or FOLDER/ for shards.", metavar="OUT")
    ],
    inputs: Inputs = None,
    text: Texts = None,
    level: Annotated[
        Literal["message", "relation"], _option(help="A vector per text, or per relation.", metavar="message|relation")
    ] = "message",
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    keep: Keep = None,
    group_by: GroupBy = None,
    model: Model = None,
    device: Device = None,
    format: Format = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    no_header: NoHeader = False,
    sheet: Sheet = None,
    on_error: OnError = "stop",
    max_chars: MaxChars = 1_000_000,
    resume: Resume = False,
    batch_size: BatchSize = 2000,
    workers: Workers = None,
    scheduler: Scheduler = None,
    quiet: Quiet = False,
) -> None:
    """Turn each text, or each relation, into a vector."""
    _run("embed", **locals())


def _run(command: str, **options: Any) -> None:
    from .console import run_in_console

    run_in_console(command, **options)
