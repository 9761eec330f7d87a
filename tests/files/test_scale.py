import json
import tracemalloc
from pathlib import Path

import pytest

from modeling_discre.runs import parse_corpus
from training import scale

ROOT = Path(__file__).parents[2]
RECORDED = ROOT / "model_cards/results/scale.json"


def test_memory_does_not_grow_with_the_corpus(parser, write_posts):
    def peak(rows):
        write_posts([f"{number} {'word' * 100}" for number in range(rows)])
        tracemalloc.start()
        try:
            parse_corpus("posts.csv", "a.parquet", batch_size=200, progress=lambda *_: parser.seen.clear())
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(10_000) < 1.3 * peak(1000)


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.html"])
def test_the_output_of_one_document_grows_in_line_with_it(name, parser):
    def size(sentences):
        parse_corpus([{"text": "We ate our lunch. " * sentences}], name)
        return Path(name).stat().st_size

    assert size(2400) < 4.4 * size(600)


def test_the_benchmark_s_documents_are_what_they_claim():
    made = {kind: scale.long_document(["Hi, you.\nGo on!"], kind, 40) for kind in scale.DOCUMENT_KINDS}
    assert {len(text) for text in made.values()} == {40}
    assert made["ordinary"].startswith("Hi, you. Go on!")
    assert made["no_spaces"].startswith("Hi,you.Goon!") and made["no_punctuation"].startswith("Hi you Go on")


def test_the_benchmark_runs():
    texts = ROOT / "examples/posts.csv"
    scale.main(["--texts", str(texts), "--posts", "30", "--jobs", "embed", "--lengths", "--output", "scale.json"])
    (result,) = json.loads(Path("scale.json").read_text())["corpora"]
    assert result["texts"] == 30 and 50 < result["peak_memory_mb"] < 2000
    assert result["working_seconds"] < result["seconds"]


@pytest.mark.skipif(not RECORDED.exists(), reason="python -m training.scale has not been run")
def test_the_recorded_benchmark_meets_the_targets():
    recorded = json.loads(RECORDED.read_text())
    for job in {result["job"] for result in recorded["corpora"]}:
        by_size = {result["texts"]: result for result in recorded["corpora"] if result["job"] == job}
        small, large = by_size[100_000], by_size[1_000_000]
        assert large["peak_memory_mb"] < min(2000, 1.25 * small["peak_memory_mb"])
        assert large["texts_per_second"] > 0.8 * small["texts_per_second"]
    for kind in scale.DOCUMENT_KINDS:
        short, *_, long = (result for result in recorded["documents"] if result["kind"] == kind)
        growth = long["characters"] / short["characters"]
        assert long["working_seconds"] < 1.5 * growth * max(short["working_seconds"], 0.1)
