import gc
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st
from transformers import AutoModel, AutoProcessor, pipeline

import modeling_discre
from modeling_discre.models.shared.batching import like_texts, worker_count
from modeling_discre.models.shared.senses import CLASSES

GYM = "I skipped the gym cuz my knee hurts"
ODD = ["", " \n", "😭😭", "https://x.example/a", "blorp zzqx vrrk", "\ud83d", "and", "If", "\x00", "\ufe0f", "<empty>"]
_PIECES = ["I left", "we won", " ", "\n", ". ", ", ", " but ", "If ", " cuz ", " tho", "&amp;", "😭", "é", "@a ", "ß"]
TEXTS = st.text(st.characters()) | st.lists(st.sampled_from(_PIECES), max_size=25).map("".join)
INPUTS = st.lists(TEXTS | st.tuples(TEXTS, TEXTS), min_size=1, max_size=5)


def without_numbers(record):
    return record["arguments"], [(r["arg1"], r["arg2"], r["connective"], r["sense"]) for r in record["relations"]]


def test_the_default_pipeline():
    record = pipeline("discourse-relations")(GYM)
    (relation,) = record.pop("relations")
    assert record == {
        "id": 0,
        "text": GYM,
        "arguments": [
            {"start": 0, "end": 17, "text": "I skipped the gym"},
            {"start": 18, "end": 35, "text": "cuz my knee hurts"},
        ],
    }
    classes = relation.pop("classes")
    claim, cause, effect = (relation.pop(name) for name in ("claim", "cause_span", "effect_span"))
    if claim:  # a model may not be able to tell
        assert claim == "asserted" and "knee" in cause["text"] and "gym" in effect["text"]
    assert relation == {
        "arg1": 0,
        "arg2": 1,
        "connective": {"start": 18, "end": 21, "text": "cuz"},
        "sense": "Contingency.Cause.Reason",
        "score": pytest.approx(classes["Contingency"], abs=0.01),  # times the chance that "cuz" is a connective
        "type": "Explicit",
        "arg1_span": record["arguments"][0],
        "arg2_span": record["arguments"][1],
    }
    assert tuple(classes) == CLASSES and classes["Contingency"] > 0.8


def test_the_auto_classes_agree_with_the_pipeline(parser):
    path = modeling_discre.checkpoint_path("discre")
    model, processor = AutoModel.from_pretrained(path), AutoProcessor.from_pretrained(path)
    output = model(**processor([GYM, "hello"], return_tensors="pt"))
    assert str(model.dtype) == "torch.float32"
    assert output.relation_embeddings.shape == (2, 1, len(model.config.relation_feature_names))
    assert output.message_embeddings.shape == (2, len(model.config.message_feature_names))
    np.testing.assert_allclose(output.message_embeddings.detach(), parser.embed([GYM, "hello"]), atol=1e-5)
    np.testing.assert_allclose(output.relation_embeddings[0].detach(), parser.embed_relations(GYM)[1], atol=1e-5)


def test_the_bundled_checkpoint_is_small_and_holds_no_pickle():
    folder = Path(modeling_discre.checkpoint_path("discre"))
    assert sum(file.stat().st_size for file in folder.iterdir()) <= 30_000_000
    assert {file.suffix for file in folder.parent.glob("*/*")} <= {".json", ".safetensors", ".md"}


def test_a_given_pair(parser):
    record = parser({"text": "It rained", "text_pair": "so we stayed in"})
    assert record == parser(("It rained", "so we stayed in"))
    assert record["text"] == "It rained so we stayed in"
    assert without_numbers(record)[1] == [(0, 1, {"start": 10, "end": 12, "text": "so"}, "Contingency.Cause.Result")]


def test_no_relation_is_left_out_unless_the_pair_was_given():
    strict = modeling_discre.load_parser()
    strict.model.config.relation_threshold = 1.0
    raw, given = strict(["I like tea. The bus is red.", ("I like tea.", "The bus is red.")])
    assert (len(raw["arguments"]), len(raw["relations"]), len(given["relations"])) == (2, 0, 1)


@pytest.mark.parametrize("segmenter", ["learned", "rules"])
@given(inputs=INPUTS)
@example(inputs=ODD)
@example(inputs=[(text, text) for text in ODD])
def test_any_text_gives_exact_offsets_and_finite_vectors_in_any_batch(parser, segmenter, inputs):
    parser.processor.segmenter = segmenter
    try:
        (records, relation_vectors), vectors = parser.embed_relations(inputs), parser.embed(inputs)
        alone = [(parser(item), parser.embed(item)[0]) for item in inputs]
    finally:
        parser.processor.segmenter = "learned"
    assert np.isfinite(vectors).all() and vectors.any(1).all() and np.isfinite(relation_vectors).all()
    assert len(relation_vectors) == sum(len(record["relations"]) for record in records)
    for number, (item, record, (single, vector)) in enumerate(zip(inputs, records, alone, strict=True)):
        text, arguments = record["text"], record["arguments"]
        assert (record["id"], text) == (number, item if isinstance(item, str) else " ".join(item))
        assert all(a["end"] <= b["start"] for a, b in zip(arguments, arguments[1:], strict=False))
        assert all(text[span["start"] : span["end"]] == span["text"] for span in arguments)
        assert isinstance(item, str) or len(record["relations"]) == 1
        for relation in record["relations"]:
            assert relation["sense"] in parser.model.config.senses and relation["arg1"] != relation["arg2"]
            assert sum(relation["classes"].values()) == pytest.approx(1, abs=1e-3)
            if span := relation["connective"]:
                holder = arguments[relation["arg2"]]
                assert holder["start"] <= span["start"] < span["end"] <= holder["end"]
                assert text[span["start"] : span["end"]] == span["text"]
        assert without_numbers(record) == without_numbers(single)
        np.testing.assert_allclose(vectors[number], vector, atol=1e-4)
        json.dumps(record)


def test_a_long_document_is_read_to_its_end(parser):
    relations = parser("We stayed in because it rained. " * 400)["relations"]
    assert sum(bool(relation["connective"]) for relation in relations) == 400


def test_threads_change_neither_the_results_nor_pytorchs_settings(parser, monkeypatch):
    texts = [f"We stayed in {'and slept ' * (n % 7)}because it rained for {n} days" for n in range(400)]
    prepare, seen, before = parser.processor.prepare, set(), torch.get_num_threads()

    def watched(texts):
        seen.add((threading.current_thread() is threading.main_thread(), torch.get_num_threads()))
        return prepare(texts)

    try:
        torch.set_num_threads(1)
        records, vectors = parser.embed_relations(texts)
        torch.set_num_threads(2)
        monkeypatch.setattr(parser.processor, "prepare", watched)
        threaded_records, threaded_vectors = parser.embed_relations(texts)
        assert (worker_count(texts), worker_count([*texts, "a" * 200_000])) == (2, 1)
        with ThreadPoolExecutor(1) as later:
            assert torch.get_num_threads() == later.submit(torch.get_num_threads).result() == 2
    finally:
        torch.set_num_threads(before)
    assert seen == {(False, 1)}
    assert list(map(without_numbers, threaded_records)) == list(map(without_numbers, records))
    np.testing.assert_allclose(threaded_vectors, vectors, atol=1e-4)


@pytest.mark.parametrize("collecting", [True, False])
def test_the_garbage_collector_rests_for_the_work_and_is_left_as_it_was(parser, monkeypatch, collecting):
    seen = []

    def fail(texts):
        seen.append(gc.isenabled())
        raise KeyboardInterrupt

    (gc.enable if collecting else gc.disable)()
    try:
        next(parser(iter(["I left because it rained", "we won"])))
        assert gc.isenabled() == collecting
        monkeypatch.setattr(parser.processor, "prepare", fail)
        with pytest.raises(KeyboardInterrupt):
            parser("we won")
        assert seen == [False] and gc.isenabled() == collecting
    finally:
        gc.enable()


def test_an_implicit_relation_is_reported_by_its_score():
    parser, text = modeling_discre.load_parser(), "I missed the bus. I was late for work."
    parser.model.config.relation_threshold = 0.0
    (relation,) = parser(text)["relations"]
    assert relation["connective"] is None and relation["score"] < max(relation["classes"].values())
    for change, count in ((0, 1), (0.001, 0)):
        parser.model.config.relation_threshold = relation["score"] + change
        assert len(parser(text)["relations"]) == count


def test_every_kind_of_collection(parser):
    texts = [GYM, "hello", "She cooked but he cleaned"]
    expected = parser(texts)
    assert parser(tuple(texts)) == parser(pd.Series(texts)) == list(parser(text for text in texts)) == expected
    assert list(map(without_numbers, parser(texts, batch_size=2))) == list(map(without_numbers, expected))
    assert parser([]) == [] and parser.embed([]).shape == (0, parser.embed(GYM).shape[1])


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ([GYM, float("nan")], "Input 1 is nan.*fillna"),
        (None, "not text"),
        (pd.DataFrame({"text": [GYM]}), "one column"),
    ],
)
def test_what_is_not_text_is_refused(parser, inputs, message):
    with pytest.raises(ValueError, match=message):
        parser(inputs)


@pytest.mark.parametrize(
    ("options", "message"), [({"model": "./nowhere"}, "not a checkpoint"), ({"device": "abacus"}, "cpu, cuda")]
)
def test_loading_errors(options, message):
    with pytest.raises((OSError, ValueError), match=message):
        modeling_discre.load_parser(**options)


@pytest.mark.parametrize("posts", [90, 130, 900, 2500])
def test_the_groups_of_texts_share_out_evenly_between_two_threads(posts):
    groups = like_texts(["word " * 20] * posts)
    assert len(groups) % 2 == 0 and max(map(len, groups)) - min(map(len, groups)) <= 1
