"""The `discre` command. Nothing here imports the library until a command runs, so that `--help` is quick."""

import os
import signal
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from .causes import causes
from .console import show_downloads
from .corpus import embed, parse
from .dataset import dataset
from .evaluate import evaluate
from .options import Command
from .study import compare, sample
from .train import train

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode="rich")
for command in (parse, embed, compare, causes, sample, evaluate, dataset, train):
    app.command(cls=Command)(command)

# The libraries read these as they are imported, here and in local workers. A user's own setting wins.
_SETTINGS = {
    "ARROW_DEFAULT_MEMORY_POOL": "system",  # its own pool can't reuse what the model freed, which costs 45 MB
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "64",  # a kernel is kept for each shape, and a corpus has ever new ones
    "LRU_CACHE_CAPACITY": "16",  # PyTorch's own list of those kernels
    "TRANSFORMERS_VERBOSITY": "error",
    "DATASETS_VERBOSITY": "error",
    "HF_HUB_VERBOSITY": "error",
    "HF_DATASETS_DISABLE_PROGRESS_BARS": "1",
}


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"discre {version('discre')}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def discre(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, metavar="", help="Print the version.")
    ] = False,
) -> None:
    """Finds how the parts of English texts relate: cause, contrast, sequence, elaboration.

    Try: discre parse --text "I skipped the gym cuz my knee hurts"
    """
    show_downloads()


def _report(error: BaseException) -> None:
    message = str(error)
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    for line in (f"Error: {message}", *getattr(error, "__notes__", ())):
        print("".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in line), file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> None:
    """Runs the command. A mistake in the input is printed as a message, without a traceback."""
    for name, value in _SETTINGS.items():
        os.environ.setdefault(name, value)
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)  # a job scheduler's stop is as Ctrl-C
    try:
        app(arguments, prog_name="discre")
    except (ValueError, OSError) as error:
        _report(error)
        sys.exit(1)
    finally:
        signal.signal(signal.SIGTERM, earlier)
