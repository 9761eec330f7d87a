"""Turns the tagger's argument starts and connectives into arguments and the links between them."""

from bisect import bisect_right

import numpy as np

from .segmentation import Link, Segmentation, line_starts, link_neighbours
from .tagger import INSIDE, LOOKS_AHEAD, Tags
from .words import Words

START_THRESHOLD = 0.5
WEAK_START_THRESHOLD = 0.1  # enough where a connective calls for a second argument
_REACH = 40  # words searched for that start


def connective_spans(tags: Tags) -> list[tuple[int, int]]:
    """The words [start, end) of each connective."""
    spans: list[tuple[int, int]] = []
    for i in tags.connective.nonzero()[0].tolist():
        if tags.connective[i] == INSIDE and spans and spans[-1][1] == i:
            spans[-1] = (spans[-1][0], i + 1)
        else:
            spans.append((i, i + 1))
    return spans


def _likeliest_start(tags: Tags, first: int, end: int) -> list[int]:
    scores = tags.start[first:end]
    return [first + int(scores.argmax())] if len(scores) and scores.max() > WEAK_START_THRESHOLD else []


def segment_by_tags(text: str, words: Words, tags: Tags) -> Segmentation:
    """Cuts a text that has at least one word."""
    cuts = {0, *np.flatnonzero(tags.start > START_THRESHOLD).tolist(), *line_starts(text, words)}
    spans = connective_spans(tags)
    for first, end in spans:
        if tags.connective[first] == LOOKS_AHEAD:
            if cuts.isdisjoint(range(end + 1, end + _REACH)):
                cuts.update(_likeliest_start(tags, end + 1, end + _REACH))
        elif cuts.isdisjoint(range(max(first - 2, 1), first + 1)):
            cuts.update(_likeliest_start(tags, max(first - 2, 1), first + 1))
    starts = sorted(cuts.difference(*(range(first + 1, end) for first, end in spans)))

    links = []
    for first, end in spans:
        arg2 = bisect_right(starts, first) - 1
        arg1 = arg2 + 1 if tags.connective[first] == LOOKS_AHEAD and arg2 + 1 < len(starts) else arg2 - 1
        if arg1 >= 0:
            links.append(Link(arg1, arg2, (first, end)))
    return link_neighbours(starts, links)


def segment_given_pair(split: int, tags: Tags) -> Segmentation:
    """Two given arguments, the second starting at word `split`, with the likeliest connective in that one."""
    spans = [span for span in connective_spans(tags) if span[0] >= split]
    return Segmentation([0, split], [Link(0, 1, max(spans, key=lambda span: tags.confidence[span[0]], default=None))])
