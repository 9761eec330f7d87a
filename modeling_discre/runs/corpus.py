"""One run, from a user's files to a finished output."""

import errno
import hashlib
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from ..formats.outputs.counts import Counts
from ..formats.outputs.encoding import encode_records
from ..formats.posts import BATCH_ROWS, MAX_CHARS, Columns, PostReader
from ..formats.tables import ReadOptions
from ..view.html import MOST_POSTS
from .engines import DaskEngine, LocalEngine
from .finishing import check_apart, finish, group_tables, output_form, skipped_rows_file
from .job import DATA, Job, output_facts
from .read_ahead import read_ahead
from .staging import Stage


@dataclass(frozen=True)
class Summary:
    """What a run did. The counts cover the whole output, rows from before a resume included."""

    output: Path | None
    counts: Counts
    resumed: int  # rows that an earlier run had done
    seconds: float  # from the first batch to the finished output
    fingerprint: str
    text_column: str | None
    id_column: str | None  # None if the ids are row positions
    notes: list[str]  # what was assumed, mended or left out


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of both commands. docs/cli.md describes them."""

    text_column: str | None = None
    id_column: str | None = None
    keep: str | Sequence[str] = ()
    group_by: str | None = None
    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool = True
    sheet: str | None = None
    on_error: str = "stop"
    max_chars: int = MAX_CHARS
    resume: bool = False
    batch_size: int = BATCH_ROWS
    model: Any = None
    device: str | None = None
    workers: int | None = None
    scheduler: str | None = None
    progress: Callable[[int, float | None], None] | None = None  # takes the rows done, and their share if it's known

    def __post_init__(self) -> None:
        if self.on_error not in ("stop", "skip"):
            raise ValueError(f"--on-error is stop or skip, not {self.on_error!r}.")
        for name in ("max_chars", "batch_size", "workers"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise ValueError(f"--{name.replace('_', '-')} must be 1 or more, not {value}.")
        if self.workers and self.scheduler:
            raise ValueError("Give --workers to start a cluster here, or --scheduler to use a running one, not both.")
        if self.keep and self.group_by:
            raise ValueError("--group-by gives a row per group, which has no place for --keep. Leave one out.")

    def reader(self, source: Any) -> PostReader:
        keep = self.group_by or self.keep
        return PostReader(
            source,
            Columns(self.text_column, self.id_column, (keep,) if isinstance(keep, str) else tuple(keep)),
            ReadOptions(self.format, self.encoding, self.delimiter, self.header, self.sheet),
            skip_errors=self.on_error == "skip",
            max_chars=self.max_chars,
            batch_rows=self.batch_size,
        )


@contextmanager
def _resumable(stage: Stage, lasting: bool) -> Iterator[None]:
    """Adds to whatever stops a run how to go on from there."""
    try:
        try:
            yield
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            raise OSError(
                error.errno, f"Cannot write {stage.output}: {os.strerror(error.errno)}. Make room."
            ) from error
    except BaseException as error:
        if lasting and stage.batches:
            error.add_note(f"{stage.counts.texts:,} rows are saved in {stage.root}. Add --resume to go on from there.")
        raise


def _title(files: Sequence[str]) -> str:
    return f"{len(files):,} files" if len(files) > 1 else "".join(Path(name).name for name in files if name != "-")


def run(
    command: str, source: Any, output: str | os.PathLike | Callable[[bytes], Any], level: str | None, options: Options
) -> Summary:
    """`output` is a path, or a function that takes JSON Lines as they are ready."""
    emit = output if callable(output) else None
    form = "jsonl" if callable(output) else output_form(command, output)
    path = None if callable(output) else Path(output).expanduser().resolve()
    job = Job(command, form, level, grouped=options.group_by is not None)
    if options.resume and path is None:
        raise ValueError("--resume continues an output file. Name it with -o.")
    if job.grouped and job.form == "html":
        raise ValueError("--group-by gives a table, not a page. End the output's name in .csv, .parquet or .jsonl.")
    reader = options.reader(source)

    with ExitStack() as stack:
        if path:
            check_apart(path, reader.files)
        stage = Stage(path or Path(stack.enter_context(tempfile.TemporaryDirectory())) / "output")
        stack.enter_context(stage.hold())
        ahead = stack.enter_context(closing(read_ahead(reader)))
        batches = chain([next(ahead)], ahead)  # most mistakes show here, before a model is loaded
        engine: LocalEngine | DaskEngine
        if options.workers or options.scheduler:
            engine = DaskEngine(job, options.model, options.device, options.workers, options.scheduler, stack)
        else:
            engine = LocalEngine(job, options.model, options.device)
        facts = engine.facts

        inputs = repr([name if name == "-" else os.path.realpath(name) for name in reader.files])
        identity = {
            "model": facts.fingerprint,
            "input": hashlib.sha256(inputs.encode()).hexdigest(),
            "kind of output": {**output_facts(job, facts), "fingerprint": None, "form": job.form},
            "choice of columns": vars(reader.columns),
            "way of reading the input": vars(reader.options),
            "--batch-size": options.batch_size,
        }
        stage.begin(identity, options.resume)
        stage.pass_over_done(batches)
        resumed, started = stage.counts.texts, time.perf_counter()

        with _resumable(stage, lasting=path is not None):
            for piece in engine.map(batches):
                if emit and not job.grouped:
                    emit(piece.streams[DATA])
                    stage.counts += piece.counts
                else:
                    stage.append(piece)
                if options.progress:
                    options.progress(stage.counts.texts, piece.fraction_read)
            if emit is None:
                finish(stage, job, facts, _title(reader.files))
            elif job.grouped:
                for table in group_tables(stage, job, facts):
                    emit(encode_records(table.to_pylist()))
        seconds = time.perf_counter() - started

    counts, notes = stage.counts, [*reader.notes, *stage.notes]
    if counts.skipped and path:
        notes.append(f"the skipped rows are listed in {skipped_rows_file(path, job)}")
    if job.form == "html" and counts.texts > MOST_POSTS:
        notes.append(f"the page counts every text but shows the first {MOST_POSTS:,}; write a table to get them all")
    if level == "relation" and not job.grouped and (without := counts.texts - counts.texts_with_relations):
        notes.append(f"{without:,} text(s) have no relation, and so no row")
    return Summary(path, counts, resumed, seconds, facts.fingerprint, reader.text_column, reader.id_column, notes)


def parse_corpus(source: Any, output: str | os.PathLike, **options: Any) -> Summary:
    """Writes the relations of every text to a .jsonl, .csv, .parquet or .html file, or a folder of Parquet shards.

    `source` is a file, folder or pattern, or a list of them; a `datasets` object; a pandas or Arrow table; or any
    iterable of dictionaries. `options` are those of `discre parse`, with underscores:

        parse_corpus("posts.csv", "rates.csv", group_by="author")
    """
    return run("parse", source, output, None, Options(**options))


def embed_corpus(source: Any, output: str | os.PathLike, *, level: str = "message", **options: Any) -> Summary:
    """Writes a vector per text (`level="message"`) or per relation to a .parquet, .npy or .csv file, or to shards.

    `source` and `options` are as for `parse_corpus`.
    """
    if level not in ("message", "relation"):
        raise ValueError(f"--level is message or relation, not {level!r}.")
    return run("embed", source, output, level, Options(**options))
