"""What passes between a processor, a model and the pipeline, whichever model it is."""

from dataclasses import dataclass
from typing import NamedTuple

import torch

Span = tuple[int, int]  # characters of the text as it was given; the end is exclusive
Text = str | tuple[str, str]  # a raw text, or two given arguments


class Pair(NamedTuple):
    """A candidate relation. `arg1` and `arg2` index the document's arguments; `arg2` holds the connective."""

    arg1: int
    arg2: int
    connective: Span | None = None


@dataclass
class Document:
    """A text cut into arguments. Each processor subclasses this to add its model's inputs."""

    text: str
    arguments: list[Span]
    pairs: list[Pair]
    given: bool  # the caller gave the two arguments, so their relation is always reported
    length: int  # tokens, by which batches are sized


@dataclass
class RelationPrediction:
    """What a model's `predict_relations` gives the pipeline. Pairs are in the order of `Document.pairs`."""

    levels: list[list[str]]  # the labels of each level, coarsest first
    probabilities: list[torch.Tensor]  # for each level, [texts, most pairs, labels]
    relation_embeddings: torch.Tensor  # [texts, most pairs, dimension]
    message_embeddings: torch.Tensor  # [texts, dimension]
    related: torch.Tensor | None = None  # [texts, most pairs]: P(there is a relation), if the model can tell
    threshold: float = 0.5  # the least score, `related` times the class's probability, that is reported


def join_pair(first: str, second: str) -> tuple[str, list[Span]]:
    """The text of two given arguments, and their spans in it."""
    text = f"{first} {second}"
    return text, [(0, len(first)), (len(first) + 1, len(text))]
