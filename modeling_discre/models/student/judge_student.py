"""Judges by meaning whether the words on two sides of a place are related, and how.

Word tables can't tell a real next sentence from a stranger's. A small transformer can, and is too slow to read
everything, so it reads only around the places where the convolutions suspect a relation and find no signal.
"""

from typing import NamedTuple

import torch
from torch import nn

from ..shared.kernels import Dense
from ..shared.recurrent import dropout
from ..shared.sentence_encoder import OPENING, PADDING, SEPARATOR, SentenceEncoder
from .configuration_student import StudentConfig

PIECES = 4  # the most that are kept of a word
PAIR_REACH = 3  # in a given pair, it reads this many times as far
_LIKENESS_SCALE = 5  # which spreads a cosine as widely as the other features


class Opinions(NamedTuple):
    """A row for each place."""

    related: torch.Tensor  # the logit of a relation
    senses: torch.Tensor  # logits
    likeness: torch.Tensor  # the cosine of its two sides


def judged_places(seams: torch.Tensor, bounds: torch.Tensor, given: torch.Tensor, reach: int) -> torch.Tensor:
    """A row for each place: the first word that is read, the place, and the end. `bounds` are those of its text."""
    words = reach * torch.where(given, PAIR_REACH, 1)
    return torch.stack(
        [torch.maximum(bounds[:, 0], seams - words), seams, torch.minimum(bounds[:, 1], seams + words)], 1
    )


class Judge(nn.Module):
    """It reads several layers of an encoder that never changes, since the last keeps little but the topic."""

    def __init__(self, config: StudentConfig) -> None:
        super().__init__()
        self.encoder = SentenceEncoder(**config.judge_shape)
        self.word_pieces = nn.Buffer(torch.zeros(config.vocab_size, PIECES, dtype=torch.int32))  # gloo has no int16
        self.depths, self.dropout, size = config.judge_layers, config.dropout, config.head_size
        features = len(self.depths) * self.encoder.width
        self.centre, self.spread = nn.Buffer(torch.zeros(features)), nn.Buffer(torch.ones(features))
        self.side, self.hidden = Dense(features, 2 * size), Dense(4 * size + 1, size)
        self.head = Dense(size, 1 + len(config.senses))

    @torch.no_grad()
    def sides(self, words: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
        """[places, 2, layers, width]: the mean states of each side, read alone, for rows of `judged_places`."""
        starts, seams, ends = places[..., None].unbind(1)
        reach = int(places.diff(dim=1).max())
        near = seams + torch.arange(-reach, reach, device=words.device)
        pieces = self.word_pieces[words[near.clamp(0, len(words) - 1)]].long()
        left, right = pieces.masked_fill_(((near < starts) | (near >= ends))[..., None], PADDING).flatten(1).chunk(2, 1)
        most = len(self.encoder.positions) - 2  # the pieces furthest from the place are left out
        left = left.masked_fill((left != PADDING).flip(1).cumsum(1).flip(1) > most, PADDING)
        right = right.masked_fill((right != PADDING).cumsum(1) > most, PADDING)
        ids = nn.functional.pad(torch.stack([left, right], 1).flatten(0, 1), (1, 1), value=SEPARATOR)
        ids[:, 0] = OPENING
        return self.encoder(ids, self.depths).unflatten(0, (-1, 2))

    def opinions(self, sides: torch.Tensor) -> Opinions:
        likeness = nn.functional.cosine_similarity(sides[:, 0, -1], sides[:, 1, -1])
        features = dropout((sides.flatten(2) - self.centre) / self.spread, self.dropout, self.training)
        own, compared = self.side(features).chunk(2, -1)
        first, second = compared.unbind(1)
        read = nn.functional.gelu(own).flatten(1), first * second, (first - second).abs()
        hidden = nn.functional.gelu(self.hidden(torch.cat([*read, _LIKENESS_SCALE * likeness[:, None]], 1)))
        logits = self.head(dropout(hidden, self.dropout, self.training))
        return Opinions(logits[:, 0], logits[:, 1:], likeness)

    def forward(self, words: torch.Tensor, places: torch.Tensor) -> Opinions:
        return self.opinions(self.sides(words, places))
