"""Discourse relations in posts: weakly labelled pairs to train on, and labelled tweets to score on."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from datasets import Features, List, Value

from modeling_discre.formats.corpora.lines import located, numbered_lines

from . import posts
from .builder import Builder, Configuration, Splits

LABELS = Path(__file__).with_name("labels")
LABEL_FILES = {
    split: LABELS / f"tweet_relations.{part}.model_labelled.jsonl"
    for split, part in (("validation", "dev"), ("test", "test"))
}
TWEET_FEATURES = Features(
    id=Value("string"),
    text=Value("string"),
    classes=List(Value("string")),
    explicit=List({"connective": Value("string"), "class": Value("string")}),
    sample=Value("string"),
)


class TwitterRelations(Builder):
    NAME = "twitter_relations"
    TITLE = "Discourse relations in social media posts"
    LICENCE = "other"
    LIMITS = ""
    CONFIGURATIONS = {"model_labelled": Configuration("Tweets.", TWEET_FEATURES)}

    def source_files(self) -> list[tuple[str, str]]:
        return [("tweeteval", path) for path in posts.EVALUATION_TWEETS]

    def local_files(self) -> list[Path]:
        return [*LABEL_FILES.values(), *posts.POOL_CODE]

    def read(self, notes: Counter[str]) -> Splits:
        return {split: _model_labelled(path) for split, path in LABEL_FILES.items()}


def _model_labelled(path: Path) -> list[dict[str, Any]]:
    rows = []
    for number, line in numbered_lines(path):
        with located(path, number):
            row = json.loads(line)
            file = f"datasets/{row['file']}"
            text = posts.resolve("tweeteval", file, row["line"], row["sha1"])
            labels = {name: row[name] for name in ("classes", "explicit", "sample")}
            rows.append({"id": f"tweeteval/{file}:{row['line']}", "text": text, **labels})
    return rows
