"""An adapter's way into the package: bundling, its rows, its speed, its card and its upload."""

import json
import re
import shutil
from collections import Counter

import numpy as np
import pytest
import torch
from huggingface_hub import ModelCard

from dataset_scripts import load_dataset
from modeling_discre import load_parser
from modeling_discre.loading import BUNDLED
from modeling_discre.models.linker.adapter_linker import ENCODER_VARIABLE
from modeling_discre.models.shared.pipeline import DiscourseRelationsPipeline
from modeling_discre.runs.job import checkpoint_fingerprint
from modeling_discre.train.facts import write_facts
from tests.models.linker.tiny import tiny_linker
from training.benchmarks import speed
from training.experiments import features, headline, parsers, rendering, tables
from training.experiments.results import RESULTS, ROOT, read_rows, store_row
from training.linker.adapter import Adapter, save_adapter
from training.publish import bundle, report, upload
from training.shared.measures import measure
from training.shared.models import MODELS, Model

FROZEN = ["causal_explanations", "counterfactuals", "dissonance"]
TEXTS = ["I skipped the gym because my knee hurts. We stay in.", ("It rains", "we stay in")]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """What the linker's trainer leaves."""
    folder = tmp_path_factory.mktemp("linker")
    model, processor = tiny_linker(folder / "encoder")
    model.config.adapter["encoder"] = "owner/encoder"
    save_adapter(model, Adapter(model, fixed=1, rank=2, scale=2.0), processor, folder / "run")
    facts = {"recipe": {"encoder": "owner/encoder"}, "results": {"validation": {"level1": 0.123}}}
    write_facts(folder / "run", sources=["because", "gum"], **facts)
    (folder / "run" / "training_args.bin").write_bytes(b"a pickle")
    return folder / "run"


@pytest.fixture
def accurate(run, tmp_path, monkeypatch):
    """The tiny adapter, bundled as `accurate`."""
    monkeypatch.setenv(ENCODER_VARIABLE, str(run.parent / "encoder"))
    monkeypatch.setitem(BUNDLED, "accurate", tmp_path / "accurate")
    monkeypatch.setitem(tables.CHECKPOINTS, "accurate", "accurate")
    bundle.main([str(run)])
    return tmp_path / "accurate"


@pytest.fixture
def seen(monkeypatch):
    """How often each input is parsed."""
    counts, call = Counter(), DiscourseRelationsPipeline.__call__
    monkeypatch.setattr(
        DiscourseRelationsPipeline, "__call__", lambda p, texts, **k: counts.update(texts) or call(p, texts, **k)
    )
    return counts


def test_an_adapter_is_bundled_unmerged_and_in_place_of_the_last(accurate, run):
    (accurate / "vocabulary.json").write_text("[]")
    bundle.main([str(run), "--as", "accurate"])
    names = {"config.json", "model.safetensors", "processor_config.json", "training_facts.json"}
    assert {file.name for file in accurate.iterdir()} == names
    assert (accurate / "model.safetensors").read_bytes() == (run / "model.safetensors").read_bytes()
    assert load_parser("accurate")(TEXTS) == load_parser(run)(TEXTS)


def test_a_model_that_is_too_large_or_of_another_kind_replaces_nothing(accurate, run, checkpoint, monkeypatch):
    before = checkpoint_fingerprint(accurate)
    with pytest.raises(ValueError, match="is a discre model.*called accurate"):
        bundle.bundle(checkpoint, name="accurate")
    monkeypatch.setitem(MODELS, "accurate", MODELS["accurate"]._replace(size_limit=1000))
    with pytest.raises(ValueError, match="the limit is 1,000"):
        bundle.bundle(run)
    assert checkpoint_fingerprint(accurate) == before


@pytest.mark.parametrize("row", ["accurate", "mine"])
def test_a_linker_has_one_row_in_each_of_its_tables(accurate, run, row, monkeypatch, tmp_path):
    planned = []
    monkeypatch.setattr(tables.Runner, "row", lambda _, *row: planned.append(row) or {"measures": {}})
    tables.main(["--rows", f"{row}*", "--checkpoint", f"mine={run}", "--results", str(tmp_path)])
    names = ["gdtb", "gentle", "gdtb_documents", "gdtb_implicit", "discogem", "tweets", *FROZEN]
    assert sorted(planned) == sorted((name, row) for name in names)


def test_one_entry_gives_a_new_model_its_rows_and_its_column(monkeypatch, tmp_path):
    monkeypatch.setitem(MODELS, "small", Model("small", "small", "discre_small"))
    store_row("tweets", "small", {"measures": {"macro_f1": measure(0.777)}}, tmp_path)
    assert "| small | not run |" in rendering.table("discogem", tmp_path)
    header, *lines = headline.headline(tmp_path).splitlines()
    assert header.split(" | ")[1] == "small" and sum("macro F1 | .777 |" in line for line in lines) == 1


def test_tables_that_share_inputs_parse_them_once(mirror, accurate, seen, monkeypatch, tmp_path):
    def one_document(*names):
        splits = load_dataset(*names).items()
        return {name: rows.filter(rows[0]["document"].__eq__, input_columns="document") for name, rows in splits}

    monkeypatch.setattr(tables, "load_dataset", one_document)
    names = ["gdtb", "gdtb_documents", "gdtb_implicit"]
    tables.main([*names, "--rows", "accurate", "--dtype", "bfloat16", "--results", str(tmp_path)])
    pairs, documents, implicit = (read_rows(name, tmp_path)["accurate"] for name in names)
    assert set(seen.values()) == {1} and seen.total() == pairs["rows"] + 1 > implicit["rows"] > 1
    assert implicit["measures"]["level1"] == pairs["measures"]["implicit"]
    assert documents["measures"]["connectives_f1"] == pairs["measures"]["document_connective_f1"]
    shown = rendering.table("gdtb_documents", tmp_path).splitlines()
    assert "not run" in shown[3] and shown[4].startswith("| `accurate` in bfloat16 | .0")


def test_copies_of_a_text_keep_their_rows(accurate):
    texts = [*TEXTS, TEXTS[0]]
    (vectors,) = features.checkpoint_vectors("accurate", texts)
    np.testing.assert_allclose(vectors, load_parser("accurate").embed(texts), atol=1e-4)


def test_every_contestant_is_run_on_the_same_new_posts(accurate, encoder, seen, monkeypatch, tmp_path):
    (tmp_path / "tweets.txt").write_text("".join(f"we won because they left {n}\n" for n in range(12)))
    monkeypatch.setattr(speed, "EVALUATION_TWEETS", ["tweets.txt"])
    monkeypatch.setattr(speed, "fetch", lambda source, path: tmp_path / path)
    monkeypatch.setattr(speed, "PEERS", {"bert-base": str(encoder)})
    monkeypatch.setattr(
        speed, "MODELS", {row: MODELS[row] for row in ("paper", "discre", "fast", "accurate", "satoke")}
    )
    monkeypatch.setattr(torch, "set_num_threads", lambda count: None)
    speed.main(["--posts", "3", "--rounds", "2", "--bfloat16", "-o", str(tmp_path / "speed.json")])
    found = json.loads((tmp_path / "speed.json").read_text())
    ours = ["`fast`", "`fast`, to vectors", "`fast`, explicit only", "`accurate`", "`accurate` in bfloat16"]
    assert list(found["rounds"]) == [*ours, "bert-base", "bert-base, ONNX Runtime", "bert-base in bfloat16"]
    assert list(seen.values()) == [4] * 9 + [1] * 3  # a warm-up and two rounds by four parsers, then the profile
    assert found["fingerprints"]["`accurate`"] == checkpoint_fingerprint(accurate)


def test_the_card_shows_the_adapters_rows_credits_and_a_working_example(accurate, tmp_path, capsys):
    row = {"fingerprint": checkpoint_fingerprint(accurate), "measures": {"explicit_f1": measure(0.777)}}
    results = shutil.copytree(RESULTS, tmp_path / "results")
    store_row("gdtb_documents", "accurate", row, results)
    files = report.documents(results)
    card = ModelCard(files[ROOT / "model_cards" / "accurate.md"])
    assert files[accurate / "README.md"] == card.content and "| `accurate` | .777 |" in card.text
    assert (card.data.base_model, card.data.license) == ("owner/encoder", "cc-by-nc-sa-4.0") and "Dunietz" in card.text
    exec(re.search(r"```python\n(.*?)```", card.text, re.DOTALL)[1], {})
    assert capsys.readouterr().out.endswith(f"{load_parser('accurate').embed(['a']).shape}\n")


def test_an_uploaded_adapter_needs_no_encoder(accurate, hub, monkeypatch):
    ours = load_parser("accurate").embed(TEXTS)
    upload.main(["accurate", "owner/accurate"])
    monkeypatch.delenv(ENCODER_VARIABLE)
    np.testing.assert_allclose(load_parser("owner/accurate").embed(TEXTS), ours, atol=1e-4)


def test_an_altlex_phrase_is_not_scored_as_a_connective():
    relations = [
        {"type": "Explicit", "connective": {"text": "but"}, "sense": "Comparison.Contrast"},
        {"type": "AltLex", "connective": {"text": "That is why"}, "sense": "Contingency.Cause.Result"},
    ]
    tweet = {"text": "", "classes": ["Comparison", "Contingency"], "explicit": [{"connective": "but"}]}
    measures = parsers.parsed_tweets(lambda texts: [{"relations": relations}], [tweet])["measures"]
    scores = [measures[name]["value"] for name in ("connective_f1", "macro_f1", "explicit_macro_f1")]
    assert scores == [1, 2 / 5, 1 / 5]
