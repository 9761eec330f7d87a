"""PDTB 3 style: an annotation file per document, whose spans index a raw text file of the same name."""

from pathlib import Path
from typing import Any

from .lines import CorpusError, located, numbered_lines, parse_spans, read_text
from .schema import Corpus, Spans, is_masked

FEWEST_COLUMNS = 27  # of 34: some corpora leave off the adjudication and PropBank columns
TYPE, CONNECTIVE, HEAD, ARG1, ARG2, ADJUDICATION = 0, 1, 7, 14, 20, 27
SENSES = (8, 9, 11, 12)


def find_raw_text(path: Path) -> Path:
    """The raw text of `gold/00/NAME` or `ann/NAME`: the same place under a sibling folder called `raw`."""
    path = path.absolute()
    for folder in path.parents[:3]:
        below = path.relative_to(folder)
        names = (below, below.with_name(below.stem), below.with_name(f"{below.stem}.txt"))
        for raw in (folder.parent / sibling / name for sibling in ("raw", "Raw") for name in names):
            if raw.is_file() and raw != path:
                return raw
    raise CorpusError(
        f"{path} holds only offsets, and its text was not found. "
        f"Keep the annotations in gold/ (or ann/) and the texts, under the same names, in raw/ beside it."
    )


def read_pdtb3(path: Path, corpus: Corpus, raw_path: Path | None = None) -> None:
    """Add a document's relations to the corpus."""
    raw_path = raw_path or find_raw_text(path)
    raw = read_text(raw_path)
    if is_masked(raw) and not corpus.every_row:
        corpus.notes["documents left out: their text is masked"] += 1
        return
    document = corpus.add_text(path.name.removesuffix(".txt"), raw)

    def text_of(spans: Spans) -> str:
        if any(end > len(raw) for _, end in spans):
            raise ValueError(f"a span ends after the {len(raw)} characters of {raw_path}; is that the right text?")
        return " ".join(raw[start:end] for start, end in spans)

    # GDTB gives a second sense as a second line with the same spans.
    relations: dict[str, tuple[int, dict[str, Any]]] = {}
    for number, line in numbered_lines(path):
        with located(path, number):
            columns = line.split("|")
            if len(columns) < FEWEST_COLUMNS:
                raise ValueError(f"{len(columns)} columns, where PDTB 3 has {FEWEST_COLUMNS} to 34")
            if len(columns) > ADJUDICATION and columns[ADJUDICATION].strip().lower().startswith("rejected"):
                corpus.notes["lines left out: marked Rejected"] += 1
                continue
            connective, arg1, arg2 = (parse_spans(columns[column]) for column in (CONNECTIVE, ARG1, ARG2))
            senses = [columns[column] for column in SENSES]
            key = repr((columns[TYPE], connective, arg1, arg2))
            if key in relations:
                relations[key][1]["senses"] += senses
                corpus.notes["lines merged into an earlier line with the same spans"] += 1
                continue
            relations[key] = (
                number,
                {
                    "relation_type": columns[TYPE],
                    "arg1": text_of(arg1),
                    "arg1_spans": arg1,
                    "arg2": text_of(arg2),
                    "arg2_spans": arg2,
                    "connective": text_of(connective),
                    "connective_spans": connective,
                    "head": columns[HEAD].strip() or text_of(connective).lower(),
                    "senses": senses,
                },
            )
    for number, relation in relations.values():
        with located(path, number):
            corpus.add(document, **relation)
