import shutil
from itertools import pairwise
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
import torch

from modeling_discre import load_parser
from modeling_discre.train.facts import write_facts
from tests.models.linker.test_network import STORY
from tests.training.linker.test_trainer import BECAUSE, GYM, PASSAGES, RAIN
from training.linker.calibrate import fit_cuts
from training.linker.passages import Passage, given_pair
from training.linker.signals import REASON, RESULT
from training.publish.bundle import bundle
from training.student import judge, run, teacher
from training.student.taught import taught_passage

RECIPE = Path(run.__file__).parents[1] / "recipes" / "fast.yaml"


def label(checkpoint, path, texts, monkeypatch):
    monkeypatch.setattr(teacher, "unlabelled_texts", lambda posts: [("post", text) for text in texts])
    teacher.main([str(path), "--model", checkpoint])
    return teacher.read_labels(path)


def test_the_teachers_labels_are_its_relations_and_a_cut_run_goes_on(parser, checkpoint, tmp_path, monkeypatch):
    path = tmp_path / "labels.jsonl"
    (first,) = label(checkpoint, path, [STORY], monkeypatch)
    with path.open("a") as file:
        file.write('{"text": "it ra')
    assert [row["text"] for row in label(checkpoint, path, [STORY, RAIN], monkeypatch)] == [STORY, RAIN]
    taught = {(gold.heads, bool(gold.kind), gold.claim) for gold in taught_passage(first).relations}
    units = [(unit["start"], unit["end"]) for unit in parser(STORY)["arguments"]]
    for found in parser(STORY)["relations"]:
        assert ((units[found["arg1"]], units[found["arg2"]]), bool(found["connective"]), found["claim"]) in taught
    assert taught


def test_the_recipe_learns_what_it_is_shown(checkpoint, tmp_path, monkeypatch):
    """From labels in characters, through the folded table, back to the same characters."""
    passages = {"posts": PASSAGES * 100, "pairs": [given_pair(GYM, [(0, 17)], [(18, 39)], BECAUSE)] * 100}
    monkeypatch.setattr(run, "TrainingText", lambda *_: SimpleNamespace(for_linker=lambda: passages, rng=Random(0)))
    monkeypatch.setattr(run, "read_posts", list)
    monkeypatch.setattr(run, "prose_paragraphs", list)
    monkeypatch.setattr(run, "word_vectors", lambda words, *_: torch.randn(len(words), 8))
    label(checkpoint, tmp_path / "labels.jsonl", ["They left, and why not"], monkeypatch)
    settings = "--draws 2 --num_train_epochs 5 --batch_tokens 120 --warmup_steps 0 --eval_strategy no --use_cpu"
    folder = tmp_path / "run"
    run.main([str(RECIPE), "--labels", str(tmp_path / "labels.jsonl"), "--output_dir", str(folder), *settings.split()])

    records = load_parser(folder)([GYM, RAIN, (GYM[:17], GYM[18:])])
    found = [[(r["type"], r["sense"], r["arg2_span"]["text"]) for r in record["relations"]] for record in records]
    reason = [("Explicit", REASON, "because my knee hurts")]
    assert found == [reason, [("Implicit", RESULT, "we stay in")], reason]
    assert [(r["claim"], r["cause_span"]["text"]) for r in records[0]["relations"]] == [("asserted", "my knee hurts")]
    assert {file.suffix for file in folder.rglob("*") if file.is_file()} == {".json", ".md", ".py", ".safetensors"}

    # A last round that takes no real step starts from those weights, and so ends with them.
    paths = [
        "--init_from",
        str(folder),
        "--labels",
        str(tmp_path / "labels.jsonl"),
        "--output_dir",
        str(tmp_path / "b"),
    ]
    run.main([str(RECIPE.with_name("fast_hard.yaml")), *paths, "--learning_rate", "1e-9", "--use_cpu"])
    before, after = (load_parser(path).model for path in (folder, tmp_path / "b"))
    torch.testing.assert_close(after.table.weight, before.table.weight)
    torch.testing.assert_close(after.heads.sense.weight, before.heads.sense.weight)


def test_the_judge_learns_what_words_alone_dont_tell_and_survives_bundling(checkpoint, tmp_path, monkeypatch):
    student = shutil.copytree(checkpoint, tmp_path / "student")
    write_facts(student, model="student", recipe={}, sources=[], examples={}, results={})
    unrelated = Passage("they left. my knee hurts", [11])
    monkeypatch.setattr(judge, "TrainingText", lambda *_: SimpleNamespace(for_linker=lambda: {"posts": passages}))
    passages = [PASSAGES[1], unrelated] * 30
    (tmp_path / "none.jsonl").touch()
    paths = ["--student", str(student), "--labels", str(tmp_path / "none.jsonl"), "--output_dir", str(tmp_path / "run")]
    settings = "--batch_places 4 --warmup_steps 0 --save_strategy no --learning_rate 0.003 --use_cpu"
    judge.main([str(RECIPE.with_name("fast_judge.yaml")), *paths, *settings.split()])

    bundle(tmp_path / "run", tmp_path / "bundled")
    parser = load_parser(tmp_path / "bundled")
    for text, seam, related in ((RAIN, 3, True), (unrelated.text, 3, False)):
        words = parser.processor(text)["input_ids"][0]
        chance, senses, _ = parser.model.judge(words, torch.tensor([[0, seam, len(words)]]))
        assert (chance.sigmoid() > 0.8) if related else (chance.sigmoid() < 0.2)
        assert not related or parser.model.config.senses[senses.argmax()] == RESULT
    assert max(file.stat().st_size for file in (tmp_path / "bundled").iterdir()) < 30_000_000


def test_missing_labels_name_the_command_that_makes_them(tmp_path):
    with pytest.raises(OSError, match="training.student.teacher"):
        run.main([str(RECIPE), "--labels", str(tmp_path / "none"), "--output_dir", str(tmp_path / "run")])


class Cutting:
    """Relates GYM's first two units. The cut before "because" has a chance of .32, and that before "hurts" of .17."""

    model = SimpleNamespace(config=SimpleNamespace(cut_threshold=0.5))

    def __call__(self, texts):
        cuts = [cut for cut, chance in ((18, 0.32), (34, 0.17)) if chance > self.model.config.cut_threshold]
        units = [{"start": start, "end": end} for start, end in pairwise([0, *cuts, len(GYM)])]
        link = {"arg1": 0, "arg2": 1, "type": "Explicit", "sense": REASON, "connective": {"start": 18, "end": 25}}
        relations = [link | {"arg1_span": units[0], "arg2_span": units[1]}] if cuts else []
        return [{"text": GYM, "arguments": units, "relations": relations}]


def test_the_fitted_threshold_keeps_the_needed_cut_and_not_the_needless_one():
    spans = {"arg1_spans": [(0, 17)], "arg2_spans": [(26, 39)], "connective_spans": [(18, 25)]}
    fit_cuts(Cutting(), {"gym": GYM}, [{"document": "gym", "relation_type": "Explicit", "senses": [REASON], **spans}])
    assert Cutting.model.config.cut_threshold == 0.25
