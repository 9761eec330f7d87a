"""Names a theme by the words of its own phrases that are common in it, rare outside it, and near its centre."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, count, pairwise
from textwrap import shorten

import numpy as np

from ...phrases import phrase_vectors
from ...view.theme_findings import OTHER
from .meaning import direction, gist, words_of

_TERMS, _CANDIDATES = 3, 30
_LONGEST = 40  # characters, of a name that is a whole phrase
_SAME_TERM = 0.75  # a cosine, such as that of "kids" and "children"
_FIXED_PAIR = 0.5  # the share of a word's uses from which its pair of words stands for it
_WORTH_NAMING = 0.2  # of the best term's score
_TOPICAL = {"alone", "bill", "cry", "empty", "fire", "interest", "system"}  # and yet on scikit-learn's stop list
_BLAND = {"people", "person", "know", "going", "want", "need", "say", "said", "way", "lot", "don", "actually"}
_STEM = 5  # letters


def _terms(phrase: str) -> list[str]:
    """Its words and pairs of words."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    def is_term(word: str) -> bool:
        is_empty = word in _BLAND or (word in ENGLISH_STOP_WORDS and word not in _TOPICAL)
        return len(word) > 1 and not is_empty and bool(gist(word))

    words = [word if is_term(word) else "" for word in words_of(phrase)]
    return sorted({*filter(None, words), *(" ".join(pair) for pair in pairwise(words) if all(pair))})


def top_term_share(phrases: Sequence[str]) -> float:
    """The share of the phrases that have one of their three commonest terms."""
    terms = list(map(_terms, phrases))
    commonest = {term for term, _ in Counter(chain(*terms)).most_common(_TERMS)}
    return sum(not commonest.isdisjoint(own) for own in terms) / max(len(phrases), 1)


def _key_terms(inside: Counter[str], everywhere: Counter[str], centre: np.ndarray) -> list[str]:
    typical = {term: weight**2 / everywhere[term] for term, weight in inside.items()}
    ranked = sorted(typical, key=lambda term: (-typical[term], term))
    if not (words := [term for term in ranked if " " not in term][:_CANDIDATES]):
        return []
    vectors = phrase_vectors(words)
    scores = np.array([typical[word] for word in words]) * np.maximum(vectors @ centre, 0) ** 2
    chosen: dict[int, str] = {}
    for place in np.argsort(-scores, kind="stable"):
        if len(chosen) == _TERMS or scores[place] < _WORTH_NAMING * scores.max():
            break
        word, used = words[place], set(" ".join(chosen.values()).split())
        is_said = word[:_STEM] in {own[:_STEM] for own in used}
        if not is_said and not (vectors[list(chosen)] @ vectors[place] > _SAME_TERM).any():
            pairs = (term for term in ranked if " " in term and word in term.split() and used.isdisjoint(term.split()))
            chosen[place] = next((pair for pair in pairs if inside[pair] > _FIXED_PAIR * inside[word]), word)
    return list(chosen.values())


def theme_names(
    phrases: Sequence[str], vectors: np.ndarray, weights: np.ndarray, clusters: Sequence[np.ndarray]
) -> list[str]:
    """A different name for each cluster, which lists places in `phrases`. One that is mostly one phrase gets that."""
    uses: list[Counter[str]] = [Counter() for _ in clusters]
    for own, members in zip(uses, clusters, strict=True):
        for member in members:
            own.update(dict.fromkeys(_terms(phrases[member]), weights[member]))
    everywhere = sum(uses, Counter[str]())
    names: list[str] = []
    for own, members in zip(uses, clusters, strict=True):
        commonest = members[weights[members].argmax()]
        terms = _key_terms(own, everywhere, direction(np.average(vectors[members], 0, weights[members])))
        is_one_phrase = weights[commonest] > weights[members].sum() / 2 and len(phrases[commonest]) <= _LONGEST
        name = (
            shorten(phrases[commonest], _LONGEST, placeholder="…") if is_one_phrase or not terms else ", ".join(terms)
        )
        taken = {OTHER, *map(str.casefold, names)}
        numbered = (name if number == 1 else f"{name} ({number})" for number in count(1))
        names.append(next(option for option in numbered if option.casefold() not in taken))
    return names
