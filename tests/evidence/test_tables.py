"""The rows of the slow model: one command, one pass over each input, and its precision on record."""

from collections import Counter

import numpy as np
import pytest

from modeling_discre import load_parser
from training.experiments import features, parsers, rendering, tables
from training.experiments.results import read_rows

FROZEN = ["causal_explanations", "counterfactuals", "dissonance"]


class Counting:
    """Stands in for `accurate`. It reads only the start of a document, and counts what it is given."""

    def __init__(self, parser):
        self.parser, self.seen = parser, Counter()

    def __call__(self, inputs):
        self.seen.update(inputs)
        records = self.parser([text[:200] if isinstance(text, str) else text for text in inputs])
        return [{**r, "text": text} if isinstance(text, str) else r for r, text in zip(records, inputs, strict=True)]

    def embed(self, inputs):
        self.seen.update(inputs)
        return self.parser.embed(inputs)


@pytest.fixture
def stand_in(checkpoint, monkeypatch):
    parser = Counting(load_parser(checkpoint))

    def load(folder, device, dtype):
        parser.dtype = dtype
        return parser

    monkeypatch.setattr(tables, "load_parser", load)
    monkeypatch.setattr(features, "load_parser", load)
    monkeypatch.setitem(tables.CHECKPOINTS, "accurate", str(checkpoint))
    return parser


def test_accurate_has_one_row_in_each_of_its_tables(stand_in, monkeypatch, tmp_path):
    planned = []
    monkeypatch.setattr(tables.Runner, "row", lambda _, *row: planned.append(row) or {"measures": {}})
    tables.main(["--rows", "accurate*", "--results", str(tmp_path)])
    names = ["gdtb", "gentle", "gdtb_documents", "gdtb_implicit", "discogem", "tweets", *FROZEN]
    assert planned == [(name, "accurate") for name in names]


def test_tables_that_share_inputs_parse_them_once(mirror, stand_in, tmp_path):
    names = ["gdtb", "gdtb_documents", "gdtb_implicit"]
    tables.main([*names, "--rows", "accurate", "--dtype", "bfloat16", "--results", str(tmp_path)])
    pairs, documents, implicit = (read_rows(name, tmp_path)["accurate"] for name in names)
    assert set(stand_in.seen.values()) == {1} and stand_in.dtype == pairs["dtype"] == "bfloat16"
    assert (pairs["rows"], implicit["rows"]) == (1485, 571)
    assert implicit["measures"]["level1"] == pairs["measures"]["implicit"]
    assert documents["measures"]["connectives_f1"] == pairs["measures"]["document_connective_f1"]
    shown = rendering.table("gdtb_documents", tmp_path).splitlines()
    assert "not run" in shown[2] and shown[3].startswith("| `accurate` in bfloat16 | .0")


def test_copies_of_a_text_are_embedded_once(stand_in):
    texts = ["we left", ("we won", "so we sang"), "we left"]
    (vectors,) = features.checkpoint_vectors("accurate", texts)
    assert stand_in.seen.total() == 2
    np.testing.assert_allclose(vectors, stand_in.parser.embed(texts), atol=1e-5)


def test_an_altlex_phrase_is_not_scored_as_a_connective():
    relations = [
        {"type": "Explicit", "connective": {"text": "but"}, "sense": "Comparison.Contrast"},
        {"type": "AltLex", "connective": {"text": "That is why"}, "sense": "Contingency.Cause.Result"},
    ]
    tweet = {"text": "", "classes": ["Comparison", "Contingency"], "explicit": [{"connective": "but"}]}
    measures = parsers.parsed_tweets(lambda texts: [{"relations": relations}], [tweet])["measures"]
    scores = [measures[name]["value"] for name in ("connective_f1", "macro_f1", "explicit_macro_f1")]
    assert scores == [1, 2 / 5, 1 / 5]
