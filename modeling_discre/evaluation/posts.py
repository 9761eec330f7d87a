"""Scores whole posts by the classes and connectives found in each, as the DiscRE paper scores tweets."""

import html
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..formats.corpora import convert_sense
from ..metrics import PostScores
from .scores import SCORES_FORMAT_VERSION, Row, compute, precision_recall_f1


def score_posts(posts: Iterable[Row], records: Iterable[Row]) -> dict[str, Any]:
    """Score a parser's records of whole posts against each post's gold `classes`.

    `all` takes every relation found, and `explicit` those with a connective; the gold is the same for both. Where
    every post lists its `explicit` connectives, `connectives` scores those found as a multiset of lowercase strings.

    >>> score_posts(posts, parser([post["text"] for post in posts]))["explicit"]["macro_f1"]
    """
    posts, records = list(posts), list(records)
    found = [record["relations"] for record in records]
    if not posts or len(posts) != len(found):
        raise ValueError(f"There are {len(posts)} posts and {len(found)} records: give one record for each post.")
    explicit = [[relation for relation in relations if relation["connective"]] for relations in found]

    def class_scores(found: list[list[Row]]) -> dict[str, Any]:
        classes = [sorted({convert_sense(r["sense"], "pdtb3").split(".")[0] for r in post}) for post in found]
        return compute(PostScores, classes, [list(post["classes"]) for post in posts])

    connectives = None
    if all(post.get("explicit") is not None for post in posts):
        connectives = precision_recall_f1(connective_counts(map(connectives_found, records), posts).sum(0))
    return {
        "format_version": SCORES_FORMAT_VERSION,
        "posts": len(posts),
        "all": class_scores(found),
        "explicit": class_scores(explicit),
        "connectives": connectives,
    }


def match_counts(predicted: Iterable[Iterable[Any]], gold: Iterable[Iterable[Any]]) -> np.ndarray:
    """[texts, 3] counts (right, predicted, gold), each text's items taken as a multiset."""
    pairs = [(Counter(found), Counter(wanted)) for found, wanted in zip(predicted, gold, strict=True)]
    return np.array([[(found & wanted).total(), found.total(), wanted.total()] for found, wanted in pairs])


def connective_counts(predicted: Iterable[Iterable[str]], posts: Iterable[Row]) -> np.ndarray:
    """Connectives are compared as lowercased strings, with `&amp;` read as `&`."""
    gold = ([entry["connective"] for entry in post["explicit"]] for post in posts)
    return match_counts(*([[html.unescape(c).lower() for c in found] for found in side] for side in (predicted, gold)))


def connectives_found(record: Row) -> list[str]:
    return [relation["connective"]["text"] for relation in record["relations"] if relation["connective"]]
