import json
import re
import shutil

import pytest
from huggingface_hub import ModelCard

from modeling_discre.loading import BUNDLED
from modeling_discre.runs.job import checkpoint_fingerprint
from modeling_discre.train.facts import read_facts, write_facts
from training.experiments import claims, headline, rendering, summaries
from training.experiments.layout import TABLES
from training.experiments.results import RESULTS, ROOT, read_results, read_rows, store_row
from training.publish import report
from training.publish.blocks import filled
from training.publish.cards import render_card
from training.shared.cards import facts_of
from training.shared.measures import measure
from training.shared.models import MODELS

OTHER_TABLES = "attention", "neighbours", "causes", "disrpt", "emotions", "multilingual", "themes", "tradeoff"


def store(folder, table, row, **values):
    measures = {name: measure(value, [value - 0.01, value + 0.01]) for name, value in values.items()}
    store_row(table, row, {"measures": measures}, folder)


def line(text, start):
    return next(line for line in text.splitlines() if line.startswith(f"| {start}"))


def test_the_docs_and_cards_agree_with_the_results():
    stale = [str(path) for path, text in report.documents().items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "run: python -m training.publish.report"


def test_a_changed_result_is_noticed(tmp_path):
    results = shutil.copytree(RESULTS, tmp_path / "results")
    store(results, "gdtb", "lookup", level1=0.123)
    changed = {path.name for path, text in report.documents(results).items() if ".123 (.113, .133)" in text}
    assert {"results.md", "bert_gdtb.md"} <= changed


@pytest.mark.parametrize("row", [row for row, model in MODELS.items() if model.ships])
def test_a_bundled_models_rows_come_from_the_weights_that_ship(row):
    fingerprints = {
        (table, name): found["fingerprint"]
        for table in (*TABLES, *OTHER_TABLES)
        for name, found in read_rows(table).items()
        if name.split(".")[0] == row
    }
    shipped, cure = checkpoint_fingerprint(MODELS[row].checkpoint), f"run the tables with --rows '{row}*'"
    assert set(MODELS[row].tables) - {table for table, _ in fingerprints} <= {"pdtb_probes"}, cure
    assert [key for key, found in fingerprints.items() if found != shipped] == [], f"{cure}, then the figures"


def test_the_speeds_come_from_the_weights_that_ship():
    shipped = {m.title: checkpoint_fingerprint(m.checkpoint) for m in MODELS.values() if m.ships and m.featured}
    assert shipped.items() <= read_results("speed")["fingerprints"].items(), "run: python -m training.benchmarks.speed"


def test_the_learning_curves_and_the_large_inputs_are_the_default_model_s():
    curves = {row["fingerprint"] for name, row in read_rows("learning_curves").items() if ".discre." in name}
    assert curves == {read_results("scale")["fingerprint"]} == {checkpoint_fingerprint("fast")}


def test_every_bundled_model_is_listed():
    assert {name for name, folder in BUNDLED.items() if folder.is_dir()} <= {m.checkpoint for m in MODELS.values()}


def test_every_picture_that_a_page_shows_exists():
    pictures = [name for text in report.documents().values() for name in re.findall(r"\]\((figures/.+?)\)", text)]
    assert pictures and [name for name in pictures if not (ROOT / "docs" / name).is_file()] == []


def test_the_headline_shows_the_best_peer_of_each_kind_and_leaves_out_what_was_not_run(tmp_path):
    assert line(headline.headline(tmp_path), "Posts") == "| Posts a second |  |  |"
    rows = {"fast": 0.76, "paper": 0.9, "lookup": 0.7, "ngrams": 0.72, "bert_finetuned": 0.78}
    for row, value in {**rows, "roberta_finetuned": 0.81}.items():
        store(tmp_path, "gdtb", row, level1=value)
    speed = {"format_version": 1, "threads": 2, "posts_per_second": {"`fast`": 1590, "bert-base": 10, "`accurate`": 6}}
    store(tmp_path, "tweets", "accurate", macro_f1=0.8)
    (tmp_path / "speed.json").write_text(json.dumps(speed))
    text = headline.headline(tmp_path)
    assert line(text, "GDTB").endswith("| .760 |  | .810 (roberta-base, fine-tuned) | .720 (N-grams) |")
    assert line(text, "Posts") == "| Posts a second, on 2 CPU threads | 1,590 | 6 | 10 (bert-base) |  |"


def test_a_claim_needs_intervals_that_do_not_overlap(tmp_path):
    for row, value in {"paper": 0.7, "discre": 0.6, "bert": 0.65, "minilm": 0.69}.items():
        store(tmp_path, "gdtb_probes", row, macro_f1=value)
    lines = claims.claims(tmp_path).splitlines()
    assert lines[2].endswith("| holds (+.050) | fails (-.050) |") and "| not shown (+.010) |" in lines[3]


def test_a_card_shows_only_rows_of_its_own_weights(checkpoint, tmp_path):
    facts = facts_of(checkpoint)
    for row, fingerprint, value in (("mine", facts["fingerprint"], 0.777), ("discre", "another", 0.888)):
        store_row("gdtb", row, {"fingerprint": fingerprint, "measures": {"level1": measure(value)}}, tmp_path)
    store(tmp_path, "gdtb", "lookup", level1=0.555)
    card = ModelCard(render_card(facts, "owner/model", tmp_path))
    assert ".777" in card.text and ".555" in card.text and ".888" not in card.text
    assert [(entry.metric_type, entry.metric_value) for entry in card.data.eval_results] == [("level1", 0.777)]


def test_a_summary_joins_tables_and_takes_in_an_added_checkpoint(tmp_path):
    store(tmp_path, "gdtb", "fast", level1=0.7)
    store(tmp_path, "discogem", "fast", macro_f1=0.4)
    store(tmp_path, "gentle", "mine", level1=0.6)
    store(tmp_path, "gdtb", "mine.untrained", level1=0.1)
    assert summaries.summary("pairs", tmp_path).splitlines()[2:] == [
        "| `fast` | .700 (.690, .710) |  |  |  |  | .400 (.390, .410) |",
        "| mine |  |  |  |  | .600 (.590, .610) |  |",
    ]


def test_the_papers_figures_stand_under_their_own_measures(tmp_path):
    assert line(summaries.summary("replication", tmp_path), "*Paper: DiscRE*").endswith("| *.718* | *.752* | *.554* |")


def test_a_models_own_text_follows_its_weights_under_any_name(checkpoint):
    about = (ROOT / "model_cards" / "about" / "discre.md").read_text(encoding="utf-8").strip()
    assert about in render_card(facts_of(BUNDLED["discre"]), "owner/model")
    assert about not in render_card(facts_of(checkpoint), "discre")


def test_finished_runs_fill_the_fine_tuned_row(tuned_encoder, tmp_path):
    folder = shutil.copytree(tuned_encoder, tmp_path / "bert_gdtb")
    results = shutil.copytree(RESULTS, tmp_path / "results", ignore=shutil.ignore_patterns("gdtb.json", "runs.json"))
    assert "not run" in line(rendering.table("gdtb", results), "bert-base, fine-tuned")
    recipe = {"model": "google-bert/bert-base-uncased", "data": "gdtb", "level": 2}
    found = {"test": {"level1": measure(0.8), "level2": measure(0.6)}}
    write_facts(folder, **read_facts(folder) | {"recipe": recipe, "results": found})
    report.add_run(folder, results=results)
    assert line(rendering.table("gdtb", results), "bert-base, fine-tuned").split(" | ")[1:5] == [".800", "", "", ".600"]
    card = report.documents(results)[ROOT / "model_cards" / "bert_gdtb.md"]
    assert ".800" in card
    with pytest.raises(OSError, match="no finished run"):
        report.add_run(tmp_path / "missing", results=results)


def test_bad_blocks_and_newer_files_are_refused(tmp_path):
    with pytest.raises(ValueError, match="no block of results called sped"):
        filled("<!-- results:sped -->\n<!-- /results:sped -->")
    with pytest.raises(ValueError, match="has no end"):
        filled("<!-- results:speed -->\nMore words")
    (tmp_path / "gdtb.json").write_text('{"format_version": 2}')
    with pytest.raises(ValueError, match="Upgrade"):
        store(tmp_path, "gdtb", "lookup", level1=0.5)
