"""Invented sentences whose answer no reader doubts. Their answers are model-labelled, and no model trains on them."""

import json
from collections import Counter
from pathlib import Path

from modeling_discre.study import causes

# The least number that must come out right, of 15, 18, 15, 15, 10, 6, 6 and 20.
FLOORS = Counter(
    {
        "leading connective": 14,
        "middle connective": 17,
        "other wording": 14,
        "noun phrase": 14,
        "causal verb": 9,
        "degree and purpose": 5,
        "no connective": 4,
        "no cause": 19,
    }
)


def rows_of_each(texts, parser, **options):
    table = causes([{"text": text} for text in texts], model=parser, **options)
    return [table[table["id"] == number].to_dict("records") for number in range(len(texts))]


def _answered(name, parser, **options):
    lines = (Path(__file__).with_name("cases") / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    cases = list(map(json.loads, lines))
    return list(zip(cases, rows_of_each([case["text"] for case in cases], parser, **options), strict=True))


def _is_right(case, rows):
    if case["cause"] is None or len(rows) != 1:
        return case["cause"] is None and not rows
    words = case["cause"], case["effect"]
    return [[word in rows[0][part].lower() for word in words] for part in ("cause", "effect")] == [[1, 0], [0, 1]]


def right_by_kind(parser):
    """How many sentences of each kind get exactly the right row, or rightly none."""
    return Counter(case["kind"] for case, rows in _answered("sentences", parser) if _is_right(case, rows))


def right_claims(parser):
    names = "claim", "cause", "effect"
    answered = _answered("claims", parser, claims="all")
    return sum(
        [[row[name] for name in names] for row in rows] == [[case[name] for name in names]] for case, rows in answered
    )
