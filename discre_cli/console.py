"""What `parse` and `embed` print: results on standard output; progress and the summary on standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn

if TYPE_CHECKING:
    from modeling_discre.runs import Summary

_LOG_SECONDS = 60


def _source(inputs: list[str] | None, texts: list[str] | None) -> Any:
    if inputs and texts:
        raise ValueError("Give files or --text, not both. Put a text of several words in quotes.")
    if texts:
        return [{"text": text} for text in texts]
    if not inputs and (sys.stdin is None or sys.stdin.isatty()):
        raise ValueError('Give a file, or a text: discre parse --text "I stayed in because it rained"')
    return inputs or ["-"]


def _printer(grouped: bool) -> Callable[[bytes], None]:
    from modeling_discre.view.terminal import render_groups, render_record

    def pipe(lines: bytes) -> None:
        sys.stdout.buffer.write(lines)
        sys.stdout.buffer.flush()

    def draw(lines: bytes) -> None:
        records = [json.loads(line) for line in lines.splitlines()]
        if grouped and records:
            console.print(render_groups(records))
        elif records:
            for record in records:
                console.print(render_record(record), soft_wrap=True, end="\n\n")

    if not sys.stdout.isatty():
        return pipe
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    console = Console()
    return draw


@contextmanager
def _progress(quiet: bool, bar: bool) -> Iterator[Callable[[int, float | None], None] | None]:
    """A bar in a terminal, and a line a minute in a log."""
    if quiet or (sys.stderr.isatty() and not bar):
        yield None
    elif sys.stderr.isatty():
        columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn()
        times = TimeElapsedColumn(), TimeRemainingColumn()
        with Progress(
            *columns, *times, console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=4
        ) as progress:
            task = progress.add_task("Starting", total=None)
            yield lambda rows, share: progress.update(
                task, description=f"{rows:,} texts", total=None if share is None else 1, completed=share
            )
    else:
        last = time.monotonic()

        def log(rows: int, share: float | None) -> None:
            nonlocal last
            if time.monotonic() - last >= _LOG_SECONDS:
                last = time.monotonic()
                print(f"{rows:,} texts" + ("" if share is None else f" ({share:.0%})"), file=sys.stderr, flush=True)

        yield log


def _summary_lines(summary: "Summary", has_relations: bool) -> Iterator[str]:
    counts = summary.counts
    rate = (counts.texts - summary.resumed) / max(summary.seconds, 1e-9)
    extras = {"done before": summary.resumed, "empty": counts.empty, "skipped": counts.skipped}
    yield (
        f"{counts.texts:,} text{'s' * (counts.texts != 1)}"
        + "".join(f", {count:,} {name}" for name, count in extras.items() if count)
        + f" in {summary.seconds:,.2f} s"
        + (f" ({rate:,.0f} a second)." if summary.seconds >= 1 else ".")
    )
    if summary.text_column:
        ids = f"ids from {summary.id_column!r}" if summary.id_column else "ids are positions from 0"
        yield f"Text from {summary.text_column!r}; {ids}."
    if has_relations:
        classes = ", ".join(f"{name} {count:,}" for name, count in sorted(counts.classes.items()))
        yield f"{counts.relations:,} relation{'s' * (counts.relations != 1)}{': ' * bool(classes)}{classes}."
    if summary.output:
        yield f"Wrote {summary.output}"


def run_in_console(
    command: str,
    inputs: list[str] | None,
    text: list[str] | None,
    output: str | None,
    level: str | None,
    quiet: bool,
    no_header: bool,
    keep: list[str] | None,
    **options: Any,
) -> None:
    source = _source(inputs, text)
    output = None if output == "-" else output
    if output is None and command == "embed":
        raise ValueError("`embed` writes to a file: end the name after -o in .parquet, .npy or .csv.")
    try:
        # A bar would be drawn through results on the same screen, also when they come by way of a pipe.
        with _progress(
            quiet, bar=output is not None or (not sys.stdout.isatty() and sys.stdout.seekable())
        ) as progress:
            from modeling_discre.runs.corpus import Options, run
            from modeling_discre.view.spans import visible

            chosen = Options(header=not no_header, keep=keep or (), progress=progress, **options)
            summary = run(command, source, output or _printer(chosen.group_by is not None), level, chosen)
    except KeyboardInterrupt as stop:
        print("Stopped.", *getattr(stop, "__notes__", ()), file=sys.stderr)
        sys.exit(130)
    lines = [f"Note: {note}." for note in summary.notes]
    if not quiet and (output or not text):
        lines += _summary_lines(summary, has_relations=level != "message")
    elif summary.counts.skipped:
        lines.append(f"Note: {summary.counts.skipped:,} row(s) were skipped.")
    for line in lines:
        print(visible(line), file=sys.stderr)
