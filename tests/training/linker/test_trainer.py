import json
from pathlib import Path

from modeling_discre import load_parser
from modeling_discre.models.links.tags import CONNECTIVE, OUTSIDE
from tests.models.linker.tiny import tiny_encoder
from training.linker import run
from training.linker.passages import Gold, Passage, given_pair
from training.linker.signals import REASON, RESULT

RECIPE = Path(run.__file__).parents[1] / "recipes" / "accurate.yaml"
GYM, RAIN = "I skipped the gym because my knee hurts", "it rains. we stay in"
BECAUSE = Gold(CONNECTIVE, (REASON,), (18, 25), ((0, 17), (18, 39)), ((0, 17), (26, 39)), claim="asserted")
UNSIGNALLED = Gold(OUTSIDE, (RESULT,), (10, 10), ((0, 9), (10, 20)), ((0, 8), (10, 20)), word="so", claim="denied")
PASSAGES = [Passage(GYM, [18], [BECAUSE], rhetoric={18: "cause"}), Passage(RAIN, [10], [UNSIGNALLED])]


class InventedText:
    def __init__(self, options, seed):
        pass

    def for_cutter(self):
        return {"posts": PASSAGES * 200}

    def for_linker(self):
        return {"posts": PASSAGES * 300, "pairs": [given_pair(GYM, [(0, 17)], [(18, 39)], BECAUSE)] * 200}


def test_the_recipe_learns_what_it_is_shown(tmp_path, monkeypatch):
    """From labels in characters, through both passes and the saved adapter, back to the same characters."""
    monkeypatch.setattr(run, "TrainingText", InventedText)
    monkeypatch.setenv("DISCRE_ENCODER", tiny_encoder(tmp_path / "encoder"))
    settings = (
        "--fixed_layers 1 --cut_layers 1 --lora_rank 2 --batch_tokens 70 --eval_strategy no --save_steps 0.5 "
        "--warmup_steps 0 --learning_rate 0.01 --head_learning_rate 0.01 --cutter_learning_rate 0.01 "
        "--kept_strength 0.9 --init_from= "
    )
    folder = tmp_path / "run"
    run.main([str(RECIPE), "--encoder", str(tmp_path / "encoder"), "--output_dir", str(folder), *settings.split()])

    records = load_parser(folder)([GYM, RAIN, (GYM[:17], GYM[18:])])
    found = [[(r["type"], r["sense"], r["arg2_span"]["text"]) for r in record["relations"]] for record in records]
    reason = [("Explicit", REASON, "because my knee hurts")]
    assert found == [reason, [("Implicit", RESULT, "we stay in")], reason]
    causes = [(r["claim"], r["cause_span"]["text"]) for record in records[:2] for r in record["relations"]]
    assert causes == [("asserted", "my knee hurts"), ("denied", "it rains")]
    assert {file.suffix for file in folder.rglob("*") if file.is_file()} == {".json", ".md", ".safetensors"}
    config = json.loads((folder / "config.json").read_text())
    assert (config["languages"], config["adapter"]["scale"]) == (["en"], 2 * 0.9)
