"""Passages with model-labelled units, relations, causal wording and claims, and model-written texts with the same."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from datasets import Features, List, Value

from modeling_discre.formats.corpora.schema import Corpus

from . import passage_labels, passage_texts, posts
from .builder import READER_CODE, RELATION_FEATURES, Builder, Configuration, Splits
from .passage_labels import in_pdtb_terms
from .passage_texts import GENRES, text_hash
from .sources import checksums

LABELS = Path(__file__).with_name("labels") / "causal_passages.model_labelled.jsonl"
WRITTEN = LABELS.with_name("causal_passages.model_written.jsonl")
_SPAN = List(Value("int32"))
_FEATURES = Features(
    text=Value("string"),
    genre=Value("string"),
    drawn=Value("string"),
    cuts=List(Value("int32")),
    relations=List(
        {
            "type": Value("string"),
            "sense": Value("string"),
            "signal": _SPAN,
            "arg1": _SPAN,
            "arg2": _SPAN,
            "claim": Value("string"),
        }
    ),
)


class CausalPassages(Builder):
    NAME = "causal_passages"
    TITLE = "Causes, claims and discourse relations across genres, model-labelled"
    LICENCE = "other"
    CREDIT = "A language model made the labels, and wrote the texts of `written`, by this project's guide."
    LIMITS = (
        "The labels are model-labelled: no person checked them. About half of the passages were drawn for their causal "
        "wording or because a parser flagged a cause, so only those `drawn` at random show how common it is. Each text "
        "keeps its source's terms."
    )
    CONFIGURATIONS = {
        "passages": Configuration(
            "A row per real passage. `cuts` are the characters at which its later units start. Each relation has a "
            "PDTB 3 `sense` and `type`, and the spans of its `signal` and of its two arguments, which are tight. A "
            "causal one has a `claim`: asserted, reported, questioned or denied. A document lies in one split.",
            _FEATURES,
        ),
        "written": Configuration(
            "Short model-written texts, in the same form. Those `drawn` as flagged were written around the "
            "constructions that a parser got wrong.",
            _FEATURES,
        ),
        "relations": Configuration("A row per relation of the real passages.", RELATION_FEATURES),
    }

    def credited_sources(self) -> list[str]:
        return [] if self.config_name == "written" else [source for source, _ in GENRES.values()]

    def source_files(self) -> list[tuple[str, str]]:
        sources = [source for source in self.credited_sources() if source not in posts.POOL_FILES]
        return [(name, path) for name in sources for path in checksums(name)] + (
            posts.source_files() if sources else []
        )

    def local_files(self) -> list[Path]:
        code = [Path(str(module.__file__)) for module in (passage_labels, passage_texts)]
        return [LABELS, WRITTEN, *code, *posts.POOL_CODE, *READER_CODE]

    def read(self, notes: Counter[str]) -> Splits:
        splits: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for row in _rows(WRITTEN) if self.config_name == "written" else labelled_passages():
            splits[row["split"]].append(passage_row(row, row))
        if self.config_name == "relations":
            return {split: _relation_rows(rows, notes) for split, rows in splits.items()}
        return splits


def _rows(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def labelled_passages() -> Iterator[dict[str, Any]]:
    """The file's rows with their texts. One that was labelled twice has the second labels under `again`."""
    rows = _rows(LABELS)
    genres = {row["genre"] for row in rows}
    texts = {text_hash(text): text for genre in genres for _, text in GENRES[genre][1]()}
    return (row | {"text": texts[row["sha1"]]} for row in rows)


def passage_row(row: dict[str, Any], labels: dict[str, Any]) -> dict[str, Any]:
    relations = [in_pdtb_terms(row["text"], labels["cuts"], label) for label in labels["relations"]]
    known = {"genre": row.get("genre", "written"), "drawn": row.get("drawn")}
    return {"text": row["text"], **known, "cuts": labels["cuts"], "relations": relations}


def _relation_rows(passages: list[dict[str, Any]], notes: Counter[str]) -> list[Any]:
    corpus = Corpus("table", notes=notes)
    for passage in passages:
        text = passage["text"]
        for relation in passage["relations"]:
            arg1, arg2, signal = relation["arg1"], relation["arg2"], relation["signal"]
            corpus.add(
                f"{passage['genre']}/{text_hash(text)}",
                relation["type"],
                text[slice(*arg1)],
                text[slice(*arg2)],
                [relation["sense"]],
                arg1_spans=[arg1],
                arg2_spans=[arg2],
                connective=signal and text[slice(*signal)],
                connective_spans=signal and [signal],
            )
    return corpus.relations
