"""Unlabelled pairs of arguments, like GDTB's, for a fine-tuned teacher to label. They come from training text alone."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np

from modeling_discre import DiscREProcessor
from modeling_discre.evaluation import is_scored
from modeling_discre.formats.corpora import argument_pair

Row = Mapping[str, Any]
StringPair = tuple[str, str]

_LEAST_WORDS, _MOST_WORDS = 2, 56  # in an argument, and in a pair: long ones cost the teacher most
_NOT_FOR_AND = ("and", "if", "when", "as", "by")  # "and" can't take their place


def _rewritten(relation: Row) -> Iterator[StringPair]:
    """An explicit relation without its connective, and with "and" instead."""
    first, second = relation["arg1"], relation["arg2"]
    bare, opens_sentence = second.lstrip(", "), argument_pair(relation)[1][:1].isupper()
    second = bare[:1].upper() + bare[1:] if opens_sentence else second
    yield first, second
    if relation["connective"].lower() not in _NOT_FOR_AND and relation["arg1_spans"][0] < relation["arg2_spans"][0]:
        yield first, f"{'And' if second[:1].isupper() else 'and'} {bare}"


def _sentences(document: Row) -> list[str]:
    edges = [*np.flatnonzero(document["sentence_starts"]), len(document["tokens"])]
    return [" ".join(document["tokens"][first:end]) for first, end in pairwise(edges)]


def _segmented(texts: Sequence[str], processor: DiscREProcessor) -> Iterator[StringPair]:
    for document in processor.prepare(texts):
        arguments = [document.text[start:end].strip() for start, end in document.arguments]
        yield from ((arguments[pair.arg1], arguments[pair.arg2]) for pair in document.pairs)


def transfer_pairs(
    relations: Sequence[Row], documents: Iterable[Row], sentences: Sequence[str], processor: DiscREProcessor
) -> list[StringPair]:
    """Rewritten relations, and the neighbouring sentences and arguments of the documents and of more running text."""
    documents = list(documents)
    pairs = chain(
        *(_rewritten(row) for row in relations if row["relation_type"] == "Explicit" and row["connective"]),
        *map(pairwise, [*map(_sentences, documents), sentences]),
        _segmented([*(document["text"] for document in documents), *sentences], processor),
    )
    labelled = {argument_pair(row) for row in relations if is_scored(row)}
    sizes = {pair: [len(argument.split()) for argument in pair] for pair in pairs if pair not in labelled}
    return [pair for pair, words in sizes.items() if min(words) >= _LEAST_WORDS and sum(words) <= _MOST_WORDS]
