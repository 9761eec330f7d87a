"""Posts of the training pool with model-labelled arguments, connectives and PDTB 3 senses.

One language model labelled each post once, following labels/tweet_relations.guide.md and its addition for training
posts. The file holds pointers and character offsets, and no text.
"""

import json
from pathlib import Path
from typing import Any, NamedTuple

from .posts import resolve

LABELS = Path(__file__).with_name("labels") / "tweet_relations.train.model_labelled.jsonl"
DEV_EVERY = 10


class LabelledPost(NamedTuple):
    text: str
    starts: list[int]  # the character at which each argument starts
    relations: list[dict[str, Any]]  # arg1, arg2, connective ([start, end] or None), sense; other neighbours have none


def read_labelled_posts() -> dict[str, list[LabelledPost]]:
    """The `train` posts, and every tenth as `validation`."""
    splits: dict[str, list[LabelledPost]] = {"train": [], "validation": []}
    for number, line in enumerate(LABELS.read_text(encoding="utf-8").splitlines()):
        row = json.loads(line)
        text = resolve(row["source"], row["file"], row["line"], row["sha1"])
        split = "train" if number % DEV_EVERY else "validation"
        splits[split].append(LabelledPost(text, row["starts"], row["relations"]))
    return splits
