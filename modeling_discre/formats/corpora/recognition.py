"""Tells a corpus's format from its content, and reads a file or a folder of them."""

import json
import os
import re
from collections import Counter
from pathlib import Path

from .conll import read_conll
from .disrpt import read_disrpt
from .labelled_tables import read_labelled_table
from .lines import CorpusError
from .pdtb2 import read_pdtb2_csv, read_pipe
from .pdtb3 import read_pdtb3
from .schema import DATASET_RECORD, RELATION_TYPES, Corpus

TABLE = "table"
READERS = {
    "PDTB 2 pipe": read_pipe,
    "PDTB 2 CSV": read_pdtb2_csv,
    "PDTB 3": read_pdtb3,
    "CoNLL-2016": read_conll,
    "DISRPT": read_disrpt,
    TABLE: read_labelled_table,
}
_TYPE = "|".join(RELATION_TYPES)
# Any of the first lines may match, so that a damaged first line is reported as such.
_SIGNS = {
    "PDTB 2 CSV": r"\A.*\bArg1_RawText\b",
    "DISRPT": r"\A\s*(?=.*\bunit1_txt\t).*\bunit2_txt\b",
    "CoNLL-2016": r'^\{(?=.*"Arg1": *\{).*"(?:RawText|TokenList)"',
    "PDTB 2 pipe": rf"^(?i:{_TYPE})\|\d+\|\d+\|",
    "PDTB 3": rf"^(?i:{_TYPE})\|[\d.; ]*\|",
}
_TABLE_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".parquet", ".xlsx"}
_HEAD_BYTES = 1 << 16


def read_corpus(*paths: str | os.PathLike) -> Corpus:
    """Read labelled files or folders in any known format, which is recognised from the content.

    Of a folder that `discre dataset` wrote, the test split is read.

    >>> corpus = read_corpus("pdtb_v3/data/gold/23")
    >>> corpus.format, len(corpus.relations), corpus.notes
    """
    notes: Counter[str] = Counter()
    files = corpus_files(*paths, notes=notes)
    examples = {kind: file for file, kind in files.items()}
    if len(examples) > 1:
        mixture = ", ".join(f"{kind} ({file})" for kind, file in examples.items())
        raise CorpusError(f"The files are in several formats, and may repeat each other: {mixture}. Give one kind.")
    corpus = Corpus(next(iter(examples)), notes=notes)
    for file, kind in files.items():
        READERS[kind](file, corpus)
    if corpus.relations and corpus.posts:
        raise CorpusError("Some tables hold pairs of arguments and others whole posts. Give one kind.")
    if not corpus.relations and not corpus.posts:
        counts = "".join(f" {note} ({count:,});" for note, count in notes.most_common(6)).rstrip(";")
        raise CorpusError(
            f"Nothing usable was found in {', '.join(map(str, paths))}:{counts or ' there are no rows'}. "
            "Rows need readable text, and PDTB senses such as Contingency or Contingency.Cause.Reason."
        )
    return corpus


def corpus_files(*paths: str | os.PathLike, notes: Counter[str] | None = None) -> dict[Path, str]:
    """The files that `read_corpus` reads, and the format of each."""
    if not paths:
        raise ValueError("Give a labelled file or folder.")
    notes = Counter() if notes is None else notes
    files: dict[Path, tuple[Path, str]] = {}
    for path in (Path(path).expanduser() for path in paths):
        if (path / DATASET_RECORD).is_file():
            found = {_test_split(path, notes): TABLE}
        elif path.is_dir():
            found = _folder_files(path, notes)
        elif path.is_file():
            found = {path: _standard_format(path) or TABLE}
        else:
            raise FileNotFoundError(f"There is no file or folder {path}.")
        files |= {file.resolve(): (file, kind) for file, kind in found.items()}  # one named twice counts once
    return dict(files.values())


def _standard_format(path: Path) -> str | None:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES).removeprefix(b"\xef\xbb\xbf").decode("latin-1")
    if re.match(r"(?i).*\barg1\|", head):  # the header of a user's table that | separates
        return None
    return next((kind for kind, sign in _SIGNS.items() if re.search(sign, head, re.MULTILINE)), None)


def _folder_files(folder: Path, notes: Counter[str]) -> dict[Path, str]:
    inside = []
    for root, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        inside += [Path(root, name) for name in sorted(names) if not name.startswith(".")]
    found = {file: kind for file in inside if (kind := _standard_format(file))}
    inside = [file for file in inside if "raw" not in file.relative_to(folder).parts]  # texts that offsets index
    found = found or {file: TABLE for file in inside if _TABLE_SUFFIXES.intersection(file.suffixes)}
    if not found:
        raise CorpusError(f"{folder} holds no PDTB 2, PDTB 3, CoNLL-2016 or DISRPT file, and no table.")
    if others := [file for file in inside if file not in found and file.stat().st_size]:
        notes[f"files left out: not in the corpus's format, such as {others[0].name}"] += len(others)
    return found


def _test_split(folder: Path, notes: Counter[str]) -> Path:
    """A built dataset's one test split that has senses or classes."""
    configurations = json.loads((folder / DATASET_RECORD).read_bytes())["configurations"]
    tests = [
        folder / name / "test.parquet"
        for name, built in configurations.items()
        if "test" in built["splits"] and {"senses", "classes"}.intersection(built["columns"])
    ]
    if len(tests) != 1:
        choice = ", ".join(map(str, tests or sorted(folder.glob("*/*.parquet"))))
        raise CorpusError(f"{folder} has {len(tests)} test splits with senses. Give one file: {choice}.")
    if others := sum(len(built["splits"]) for built in configurations.values()) - 1:
        notes[f"splits left out: only {tests[0].parent.name}/{tests[0].name} is read"] += others
    return tests[0]
