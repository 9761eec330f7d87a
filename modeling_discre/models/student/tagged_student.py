"""The words of a batch once the student has tagged them, and the links that are anchored at those words."""

from typing import NamedTuple

import torch
from torch import nn

from ..links.linking import Links
from ..links.tags import CONNECTIVE, CONTINUES, OUTSIDE, POINTERS
from ..shared.documents import CLAIMS
from .layers_student import Units

_LONGEST_SIGNAL = 8  # words
_LASTS = [name.endswith("last") for name in POINTERS]


class Tagged(NamedTuple):
    """A row for each word of a batch, whose texts lie end to end."""

    texts: torch.Tensor
    positions: torch.Tensor  # in its text
    ids: torch.Tensor
    states: torch.Tensor
    given: torch.Tensor  # whether its text is a given pair
    seams: torch.Tensor  # whether it opens the second argument of one
    cuts: torch.Tensor  # whether it opens a unit
    joins: torch.Tensor  # whether an implicit relation is sought there
    parts: torch.Tensor  # the probability that it opens a unit
    tags: torch.Tensor  # the probability of each
    opens: torch.Tensor  # that of opening a signal

    def with_anchors(self, count: int) -> "Tagged":
        """The words of those of the `count` texts that have a place for a link."""
        anchors = self.texts[self.joins | self.seams | (self.opens > 0.5)]
        rows = self.given.new_zeros(count).index_fill_(0, anchors, True)[self.texts].nonzero()[:, 0]
        return self if len(rows) == len(self.texts) else Tagged(*(part.index_select(0, rows) for part in self))


def pointed_words(units: Units, chosen: torch.Tensor) -> torch.Tensor:
    """The word that each pointer stands for in the unit that it chose."""
    return torch.where(chosen.new_tensor(_LASTS, dtype=torch.bool), units.lasts[chosen], units.firsts[chosen])


def _signal_ends(anchors: torch.Tensor, goes_on: torch.Tensor) -> torch.Tensor:
    """The last of the run of words after each anchor that carry its signal on."""
    following = anchors[:, None] + torch.arange(1, _LONGEST_SIGNAL, device=anchors.device)
    return anchors + nn.functional.pad(goes_on, (0, _LONGEST_SIGNAL))[following].cumprod(1).sum(1)


def tagged_links(found: list[list[torch.Tensor]], words: Tagged) -> Links:
    """The links with their signals' kinds and ends. Their ids still count the words of the whole batch."""
    columns = map(torch.cat, zip(*found, strict=True)) if len(found) > 1 else found[0]
    anchors, pointed, logits, related, signalled, states = columns
    kinds = torch.where(signalled > 0.5, words.tags[anchors, CONNECTIVE:CONTINUES].argmax(1) + CONNECTIVE, OUTSIDE)
    lasts = _signal_ends(anchors, (words.tags[:, CONTINUES] > 0.5) & (words.opens <= 0.5) & (words.positions > 0))
    ids = torch.cat([torch.stack([kinds, anchors, lasts], 1), pointed], 1)
    return Links(words.texts[anchors], ids, logits, related, signalled, states, states.new_zeros(len(ids), len(CLAIMS)))


def no_links(words: Tagged, senses: int) -> Links:
    def empty(*shape: int) -> torch.Tensor:
        return words.states.new_zeros(0, *shape)

    ids = words.texts.new_zeros(0, 3 + len(POINTERS))
    return Links(words.texts[:0], ids, empty(senses), empty(), empty(), empty(0), empty(len(CLAIMS)))
