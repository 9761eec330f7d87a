"""Refuses the commonest slips at once. The library would too, but only after the seconds that importing torch takes."""

import glob
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

_REMOTE = re.compile(r"\w[\w+.:-]+:/")


def checked_source(inputs: list[str] | None, texts: list[str] | None = None) -> Any:
    """What the library should read: the files, standard input, or the texts."""
    if inputs and texts:
        raise ValueError("Give files or --text, not both. Put a text of several words in quotes.")
    if texts:
        return [{"text": text} for text in texts]
    if not inputs and (sys.stdin is None or sys.stdin.isatty()):
        raise ValueError('Give a file, or a text: discre parse --text "I stayed in because it rained"')
    for given in inputs or ():
        path = os.path.expanduser(given)
        if given != "-" and not os.path.exists(path) and not any(glob.iglob(path, recursive=True)):
            advice = " To give a text itself, use --text." if " " in given and not Path(path).suffix.strip(".") else ""
            if _REMOTE.match(given):
                advice = " Only local files are read: download it first, or pipe it in."
            raise FileNotFoundError(f"No file or folder matches {given}.{advice}")
    return inputs or ["-"]


def checked_output(output: str | None, endings: Sequence[str], shards: bool = False) -> str | None:
    """The output's name, or None for standard output. With `shards`, it may also be a folder."""
    if output is None or output == "-":
        return None
    if not output.strip():
        raise ValueError("The output's name is empty. Give a file's name after -o.")
    if _REMOTE.match(output):
        raise ValueError(
            f"{output} is not a local path. Write to a local file or a mounted folder, then copy it there."
        )
    path = Path(output).expanduser()
    folder = not path.suffix or output.endswith(("/", os.sep)) or path.is_dir()
    if not (shards if folder else path.suffix.lower() in endings):
        what = "a folder" if folder else f"{path.suffix} files"
        choices = ", ".join(endings) + ", or / for shards" * shards
        raise ValueError(f"This command cannot write {what}. End the name in {choices}.")
    return output
