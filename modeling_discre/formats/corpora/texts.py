"""Finds the whole documents that a corpus's character offsets point into."""

import os
from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq

from .lines import CorpusError, read_text
from .schema import DATASET_RECORD, Corpus


def document_texts(corpus: Corpus, folder: str | os.PathLike | None = None) -> dict[str, str]:
    """Each document's text by its name, checked against the relations' arguments.

    Where the corpus's format holds no documents, they are files named after them, at any depth under `folder`. By
    default that is a folder called `raw` near the corpus's files.
    """
    if not corpus.relations or not any(relation["arg1_spans"] for relation in corpus.relations):
        raise CorpusError(
            f"This corpus ({corpus.format}) has no character offsets, so it can't be scored on whole documents. "
            "Give a PDTB 2, PDTB 3, CoNLL-2016 or PCC corpus, or a dataset built from one."
        )
    texts = corpus.texts | {name: text for file in corpus.files for name, text in _built_documents(file)}
    if missing := {relation["document"] for relation in corpus.relations} - texts.keys():
        near = {parent / "raw" for file in corpus.files for parent in file.absolute().parents[:3]}
        for place in [Path(folder).expanduser()] if folder else sorted(near, reverse=True):
            for file in sorted(place.rglob("*")):
                if file.is_file() and (name := file.name.removesuffix(".txt")) in missing - texts.keys():
                    texts[name] = read_text(file)

    for relation in corpus.relations:
        name = relation["document"]
        if name not in texts:
            raise CorpusError(
                f"The text of the document {name} was not found. Give --texts FOLDER, which holds a file of that "
                "name; for a built dataset, build its `documents` configuration into the same folder."
            )
        for argument, spans in ((relation["arg1"], relation["arg1_spans"]), (relation["arg2"], relation["arg2_spans"])):
            if _letters(argument) != _letters("".join(texts[name][start:end] for start, end in spans)):
                raise CorpusError(
                    f"The offsets {spans} of the document {name} don't lead to the argument {argument!r:.60}. "
                    "Give the very texts that were annotated, with their line ends unchanged."
                )
    return texts


def _built_documents(file: Path) -> Iterator[tuple[str, str]]:
    """The documents of the same split, if the file is part of a built dataset."""
    dataset = file.absolute().parent.parent
    if (dataset / DATASET_RECORD).is_file() and (documents := dataset / "documents" / file.name).is_file():
        yield from zip(*pq.read_table(documents, columns=["document", "text"]).to_pydict().values(), strict=True)


def _letters(text: str) -> str:
    """Corpora respace and re-encode the text that they quote."""
    return "".join(character for character in text if character.isascii() and character.isalnum())
