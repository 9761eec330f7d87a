"""DISRPT `.rels` files of any year: tab-separated, without quoting, read by column name."""

from pathlib import Path

from .lines import CorpusError, located, numbered_lines
from .schema import UNSPECIFIED, Corpus
from .sense_names import normalize_sense

GAP = "<*>"


def read_disrpt(path: Path, corpus: Corpus) -> None:
    """Add the file's relations to the corpus: one for each row, as the shared task counts them."""
    lines = numbered_lines(path)
    names = next(lines)[1].split("\t")
    labels: set[str] = set()
    for number, line in lines:
        with located(path, number):
            cells = line.split("\t")
            if len(cells) != len(names):
                raise ValueError(f"{len(cells)} columns, where the header has {len(names)}")
            row = dict(zip(names, cells, strict=True))
            if row["dir"] not in ("1<2", "1>2"):
                raise ValueError(f"the direction is {row['dir']!r}, and must be 1<2 or 1>2")
            units = [" ".join(row[f"unit{unit}_txt"].replace(GAP, " ").split()) for unit in (1, 2)]
            arg1, arg2 = units if row["dir"] == "1<2" else units[::-1]
            senses = (row.get("orig_label") or row["label"]).split(";")  # since 2025, `label` is not PDTB's
            labels.update(senses)
            corpus.add(row["doc"], row.get("rel_type", "").strip("_ ") or UNSPECIFIED, arg1, arg2, senses)

    # RST and SDRT corpora use this format too, and a few of their labels ("contrast") are PDTB's by chance.
    unknown = sorted(label for label in labels if not normalize_sense(label))
    if unknown and not any("." in label for label in labels.difference(unknown)):
        raise CorpusError(f"{path} has labels that are not PDTB's, such as {unknown[0]!r}. Use a PDTB-style corpus.")
