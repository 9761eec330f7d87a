"""Passages from `causal_passages` and from BECAUSE, whose causal relations have exact spans."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from dataset_scripts.passage_labels import in_pdtb_terms
from dataset_scripts.passage_texts import noun_pairs
from modeling_discre.models.links.tags import ALTLEX, CONNECTIVE, OUTSIDE, PHRASE
from modeling_discre.models.shared.documents import EXPLICIT, Span
from modeling_discre.models.shared.records import cause_is_arg2

from .passages import Gold, Passage, cropped, given_pair
from .signals import is_altlex

Row = Mapping[str, Any]
NOT_CAUSAL = ("Comparison", "Expansion", "Temporal")
_EDITED = ("news", "textbook")
_BECAUSE_SENTENCE = re.compile(r"\S.*?(?:[a-z][.!?]\W?(?=\s+\W?[A-Z])|\Z)", re.DOTALL)
_LEAST_SIGNAL_SHARE = 0.03


def _gold(text: str, cuts: Sequence[int], relation: Row) -> Gold | None:
    """None for a relation that has no place to be read at, or whose Arg1 lies between the signal and Arg2."""
    first, second, signal = ((span[0], span[1]) if (span := relation[n]) else None for n in ("arg1", "arg2", "signal"))
    assert first and second
    if signal is None:
        earlier, later = sorted([first, second])
        between = [cut for cut in cuts if earlier[1] <= cut <= later[0]]
        kind, anchor = OUTSIDE, (between[-1],) * 2 if between else None
    else:
        hull = min(signal[0], second[0]), max(signal[1], second[1])
        kind = CONNECTIVE if relation["type"] == EXPLICIT else ALTLEX if is_altlex(text[slice(*signal)]) else PHRASE
        anchor = None if hull[0] < first[1] and first[0] < hull[1] else signal
    spans = first, second
    return anchor and Gold(kind, (relation["sense"],), anchor, spans, spans, claim=relation["claim"])


def labelled_passage(row: Row) -> Passage:
    """In edited prose PDTB relates most sentences that the guide doesn't, so there only "no cause" is taught."""
    text, cuts, unknown = row["text"], list(row["cuts"]), []
    relations: dict[tuple[int, bool], Gold] = {}  # by where each is read, and whether that is at a signal
    for relation in row["relations"]:
        if gold := _gold(text, cuts, relation):
            relations.setdefault((gold.anchor[0], bool(gold.kind)), gold)
        elif span := relation["signal"]:
            unknown.append((span[0], span[1]))
    if row["genre"] in _EDITED:
        for cut in (cut for cut in cuts if text[:cut].rstrip()[-1:] == "." and (cut, True) not in relations):
            relations.setdefault((cut, False), Gold(OUTSIDE, NOT_CAUSAL, (cut, cut), dropped=True))
    return Passage(text, cuts, list(relations.values()), unknown=unknown)


def cause_and_effect(gold: Gold) -> tuple[Span, Span]:
    first, second = gold.wholes
    assert first and second
    return (second, first) if cause_is_arg2(gold.senses[0]) else (first, second)


def agreeing_with_semeval(passages: Iterable[Passage]) -> Iterator[Passage]:
    """Without SemEval's causal sentences in which no labelled relation holds the two nouns that people marked."""
    marked = {pair.text: (pair.cause, pair.effect) for pair in noun_pairs() if pair.cause and pair.effect}

    def holds(gold: Gold, nouns: Sequence[Any]) -> bool:
        return all(a < noun[1] and noun[0] < b for (a, b), noun in zip(cause_and_effect(gold), nouns, strict=True))

    for passage in passages:
        nouns = marked.get(passage.text)
        if not nouns or any(gold.claim and holds(gold, nouns) for gold in passage.relations):
            yield passage


def labelled_pairs(passage: Passage) -> Iterator[Passage]:
    """Its relations between clauses, as given pairs."""
    for gold in passage.relations:
        first, second = gold.wholes
        if first and second and gold.kind != PHRASE:
            whole = (min(gold.anchor[0], second[0]), max(gold.anchor[1], second[1])) if gold.kind else second
            yield given_pair(passage.text, [first], [whole], gold)


def _because_label(row: Row) -> dict[str, Any]:
    cause, effect = (max(row[name], key=lambda span: span[1] - span[0]) for name in ("cause_spans", "effect_spans"))
    kind = "purpose" if row["kind"] == "Purpose" else "cause" if row["degree"] == "Facilitate" else "prevent"
    return {"kind": kind, "a": cause, "b": effect, "signal": row["signal_spans"][0], "claim": "unknown"}


def because_passages(documents: Iterable[Row]) -> Iterator[Passage]:
    """The sentences of BECAUSE that have causal wording. It marks no units and no claims."""
    for document in documents:
        text = document["text"]
        labels = [_because_label(row) for row in document["relations"] if row["cause_spans"] and row["effect_spans"]]
        found = (_gold(text, [], in_pdtb_terms(text, [], label) | {"claim": None}) for label in labels)
        whole = Passage(text, [], [gold for gold in found if gold and gold.kind == PHRASE], complete=False)
        for sentence in _BECAUSE_SENTENCE.finditer(text):
            if (passage := cropped(whole, *sentence.span())).relations:
                yield passage


class Wording:
    """The words that often signal a cause in `causal_passages`. The other corpora don't say where they do."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        signals = Counter(p.text[slice(*r.anchor)].lower() for p in passages for r in p.relations if r.kind >= ALTLEX)
        words = Counter(word for passage in passages for word in re.findall(r"\w+", passage.text.lower()))
        common = [signal for signal, count in signals.items() if count > max(1, _LEAST_SIGNAL_SHARE * words[signal])]
        listed = "|".join(map(re.escape, sorted([*common, "to"], key=len, reverse=True)))  # "to" may open a purpose
        self.pattern = re.compile(rf"\b(?:{listed})\b", re.IGNORECASE)

    def left_open(self, passage: Passage, has_purposes: bool = False) -> Passage:
        """The passage with those words unknown, where it gives them no relation.

        Every corpus says whether a "so" that opens a unit is a connective, and one that `has_purposes` what "to" is.
        """
        known, openings = [gold.anchor for gold in passage.relations if gold.kind], {0, *passage.cuts}

        def settled(match: re.Match[str]) -> bool:
            word, (start, end) = match[0].lower(), match.span()
            signals = any(a < end and start < b for a, b in known)
            return signals or (word == "so" and start in openings) or (word == "to" and has_purposes)

        unknown = [match.span() for match in self.pattern.finditer(passage.text) if not settled(match)]
        return replace(passage, unknown=[*passage.unknown, *unknown])
