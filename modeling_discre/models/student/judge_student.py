"""Judges by meaning whether the words on two sides of a place are related, and how.

Word tables can't tell a real next sentence from a stranger's. A small transformer can, and is too slow to read
everything, so it reads only around the places where the convolutions suspect a relation and find no signal.
"""

from collections.abc import Sequence
from contextlib import nullcontext

import torch
from torch import nn

from ..shared.encoders import Layer
from ..shared.kernels import Dense
from ..shared.sentence_encoder import OPENING, PADDING, SEPARATOR, SentenceEncoder
from .configuration_student import StudentConfig

PIECES = 4  # the most that are kept of a word
PAIR_REACH = 3  # in a given pair, it reads this many times as far


class LowRank(nn.Module):
    """An update of a matrix, as in LoRA."""

    def __init__(self, outputs: int, inputs: int, rank: int) -> None:
        super().__init__()
        self.down, self.up = nn.Linear(inputs, rank, bias=False), nn.Linear(rank, outputs, bias=False)


def judged_places(seams: torch.Tensor, bounds: torch.Tensor, given: torch.Tensor, reach: int) -> torch.Tensor:
    """A row for each place: the first word that is read, the place, and the end. `bounds` are those of its text."""
    words = reach * torch.where(given, PAIR_REACH, 1)
    return torch.stack(
        [torch.maximum(bounds[:, 0], seams - words), seams, torch.minimum(bounds[:, 1], seams + words)], 1
    )


class Judge(nn.Module):
    def __init__(self, config: StudentConfig) -> None:
        super().__init__()
        self.encoder = SentenceEncoder(**config.judge_shape)
        self.word_pieces = nn.Buffer(torch.zeros(config.vocab_size, PIECES, dtype=torch.int32))  # gloo has no int16
        self.updates = nn.ModuleList(
            nn.ModuleDict({name: LowRank(*shape, config.judge_rank) for name, shape in self.encoder.shapes.items()})
            for _ in self.encoder.blocks
        )
        width = self.encoder.width
        self.hidden, self.head = Dense(3 * width, width), Dense(width, 1 + len(config.senses))

    def factors(self, layer: int, name: str) -> tuple[torch.Tensor, torch.Tensor]:
        """The two matrices of the update of one of a layer's products, in the order in which they apply."""
        update = self.updates[layer].get_submodule(name)
        return update.get_parameter("down.weight"), update.get_parameter("up.weight")

    def _update(self, layer: int, name: str) -> torch.Tensor:
        down, up = self.factors(layer, name)
        return up @ down

    def pieces(self, words: torch.Tensor, places: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The encoder's ids and sides, for rows of `judged_places`."""
        starts, seams, ends = places[..., None].unbind(1)
        reach = int(places.diff(dim=1).max())
        near = seams + torch.arange(-reach, reach, device=words.device)
        pieces = self.word_pieces[words[near.clamp(0, len(words) - 1)]].long()
        left, right = pieces.masked_fill_(((near < starts) | (near >= ends))[..., None], PADDING).flatten(1).chunk(2, 1)
        most = (len(self.encoder.positions) - 3) // 2  # the pieces furthest from the place are left out
        left = left.masked_fill((left != PADDING).flip(1).cumsum(1).flip(1) > most, PADDING)
        right = right.masked_fill((right != PADDING).cumsum(1) > most, PADDING)
        opening, separator = torch.full_like(seams, OPENING), torch.full_like(seams, SEPARATOR)
        ids = torch.cat([opening, left, separator, right, separator], 1)
        return ids, (torch.arange(ids.shape[1], device=ids.device) > left.shape[1] + 1).long()

    @torch.no_grad()
    def likeness(self, words: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
        """The cosine of each place's two sides, each read alone by the encoder, without the adapter."""
        ids, sides = self.pieces(words, places)
        left, right = ids.masked_fill(sides == 1, PADDING), ids.masked_fill(sides == 0, PADDING)
        right[:, 0] = OPENING
        vectors = self.encoder(torch.cat([left, right]), torch.zeros_like(sides), self.encoder.layers())[:, 0]
        return nn.functional.cosine_similarity(*vectors.chunk(2))

    def forward(
        self, words: torch.Tensor, places: torch.Tensor, layers: Sequence[Layer] | None = None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The logit of a relation at each place, and those of its senses. A trainer gives `layers` that learn."""
        with nullcontext() if layers else torch.no_grad():
            layers = layers or self.encoder.layers(self._update)
            sides = self.encoder(*self.pieces(words, places), layers)
        read = torch.cat([sides.flatten(1), sides.prod(1)], 1)
        logits = self.head(nn.functional.gelu(self.hidden(read)))
        return logits[:, 0], logits[:, 1:]
