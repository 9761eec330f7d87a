import numpy as np

from tests.training.experiments.test_results import store
from training.experiments import multilingual, tradeoff
from training.experiments.results import store_row
from training.shared.measures import measure


def test_the_curve_reads_the_most_doubtful_first_and_pays_by_the_character():
    hits = {"fast": np.array([True, False, False]), "accurate": np.array([False, True, True])}
    points = tradeoff.curve(np.array([0.1, 0.9, 0.5]), np.array([60, 10, 30]), hits, {"fast": 1, "accurate": 20})
    found = {point["share"]: (round(3 * point["level1"]), point["pairs_per_second"]) for point in points}
    assert [found[share] for share in (0, 0.1, 0.25, 1)] == [(1, 3.0), (2, 1.0), (3, 0.5), (2, 0.1)]


def test_the_table_gives_the_cost_of_auto_and_leaves_out_untuned_encoders(tmp_path):
    for name, level1, level2, rate in (("fast", 0.7, 0.5, 1000), ("auto", 0.775, 0.6, 40), ("accurate", 0.8, 0.7, 10)):
        scores = {"level1": measure(level1), "level2": measure(level2)}
        row = {"measures": scores, "pairs_per_second": rate, "read_twice": 0.3}
        store_row("tradeoff", name, row, tmp_path)
    for name in ("bert_finetuned", "roberta_finetuned"):
        store_row("tradeoff", name, {"pairs_per_second": 15}, tmp_path)
    store(tmp_path, "gdtb", "bert_finetuned", level1=0.78, level2=0.66)
    text = tradeoff.table(tmp_path)
    assert "in 25% of the time" in text and "| `auto` | .775 | .600 | 40 |" in text
    assert "| bert-base, fine-tuned | .780" in text and "roberta" not in text


def test_the_majority_is_the_commonest_class_of_each_set(monkeypatch):
    rows = [{"relation_type": "Implicit", "senses": [sense]} for sense in ("Temporal", "Comparison", "Temporal")]
    monkeypatch.setattr(multilingual, "_relations", lambda *_: rows)
    assert {round(found["value"], 2) for found in multilingual.majority_measures("test").values()} == {0.67}
