"""The student's layers. They read the words of a batch end to end, so no work is spent on padding."""

from typing import NamedTuple

import torch
from torch import nn

from ..links.tags import CONTINUES, POINTERS
from ..shared.kernels import Dense
from ..shared.recurrent import dropout, reduce_runs
from .configuration_student import StudentConfig, inner_size

HEADS = [POINTERS.index("arg1_head"), POINTERS.index("arg2_head")]
_ROUNDING = 256  # the CPU's convolution is compiled, and kept, for each length that it meets
_FEW_ROWS = 96  # for fewer, it takes longer to start than to multiply each row's neighbours


class Encoded(NamedTuple):
    states: torch.Tensor  # of the rows
    peaks: list[torch.Tensor]  # with `pool`, for each layer: the highest of each inner feature in each text


class Units(NamedTuple):
    """A row for each unit, but `of_words`, which has one for each word."""

    texts: torch.Tensor
    firsts: torch.Tensor
    lasts: torch.Tensor
    states: torch.Tensor
    peaks: torch.Tensor  # the highest of each feature among its words
    of_words: torch.Tensor


class Pointed(NamedTuple):
    """A row for each anchor."""

    related: torch.Tensor  # the logit of an implicit relation there
    candidates: torch.Tensor  # [anchors, units within reach]
    logits: torch.Tensor  # [anchors, pointers, units within reach]


def highest(rows: torch.Tensor, groups: torch.Tensor, count: int) -> torch.Tensor:
    """Each group's maximum, or 0 where that is more."""
    return rows.new_zeros(count, rows.shape[1]).scatter_reduce(0, groups[:, None].expand_as(rows), rows, "amax")


class _Block(nn.Module):
    def __init__(self, size: int, kernel: int) -> None:
        super().__init__()
        self.mix = nn.Conv2d(size, size, (1, kernel), padding="same", groups=size, bias=False)
        self.norm = nn.LayerNorm(size)
        self.widen, self.narrow = Dense(size, inner_size(size)), Dense(inner_size(size), size, bias=False)

    def _mixed(self, spread: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
        if len(places) < _FEW_ROWS:
            kernel = self.mix.weight[:, 0, 0].T.contiguous()
            near = places[:, None] + torch.arange(len(kernel), device=places.device) - len(kernel) // 2
            return (nn.functional.embedding(near, spread) * kernel).sum(1)
        mixed = self.mix(spread[None, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1).reshape(spread.shape)
        return mixed.index_select(0, places)

    def forward(self, rows: torch.Tensor, places: torch.Tensor, spread: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """The new rows, and their inner features.

        Without gradients it works in place, since moving numbers about takes as long as multiplying them.
        """
        learns = torch.is_grad_enabled()
        spread = (spread.clone() if learns else spread).index_copy_(0, places, rows)
        wide = self.widen(self.norm(self._mixed(spread, places))).relu_()
        return (self.narrow(wide) + rows if learns else self.narrow(wide).add_(rows)), wide


class Convolutions(nn.Module):
    """Each layer mixes every dimension with its neighbours' and then applies two matrices, as ConvNeXt does."""

    def __init__(self, size: int, layers: int, kernel: int) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(_Block(size, kernel) for _ in range(layers))
        self.norm, self.gap = nn.LayerNorm(size), kernel // 2

    def forward(self, rows: torch.Tensor, texts: torch.Tensor, pool: bool = False) -> Encoded:
        """For the mixing, the texts lie apart with zeros between them, so that none sees another."""
        places = torch.arange(len(rows), device=rows.device) + self.gap * (texts + 1)
        spread = rows.new_zeros(((int(places[-1]) + self.gap) // _ROUNDING + 1) * _ROUNDING, rows.shape[1])
        peaks = []
        for block in self.blocks:
            rows, inner = block(rows, places, spread)
            if pool:
                peaks.append(highest(inner, texts, int(texts[-1]) + 1))
        return Encoded(self.norm(rows), peaks)


class StudentHeads(nn.Module):
    """A relation is read at an anchor: its connective's first word, or else the first word of its later unit."""

    def __init__(self, config: StudentConfig) -> None:
        super().__init__()
        word, unit, pointers = config.hidden_size, config.unit_size, len(POINTERS)
        self.tags = Dense(word, 1 + 2 * (CONTINUES + 1))
        self.features = Dense(word, unit)
        self.unit = Dense(3 * word + unit, unit)
        self.context = Convolutions(unit, config.unit_layers, config.unit_kernel)
        self.anchor, self.anchor_kinds = Dense(word + 2 * unit, unit), nn.Embedding(2, unit)
        self.related = Dense(unit, 1)
        self.queries, self.keys = (Dense(unit, pointers * config.pointer_size) for _ in range(2))
        self.distance = Dense(unit, pointers * (2 * config.reach + 1))
        self.link, self.link_kinds = Dense(word + 3 * unit, config.head_size), nn.Embedding(4, config.head_size)
        self.sense = Dense(config.head_size, len(config.senses))
        self.reach, self.dropout = config.reach, config.dropout

    def tag(self, words: torch.Tensor, given: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Each word's logit of opening a unit, and its signal logits: in a given pair, for that relation alone."""
        cuts, raw, paired = self.tags(words).split([1, CONTINUES + 1, CONTINUES + 1], -1)
        return cuts[:, 0], torch.where(given[:, None], paired, raw)

    def units(self, words: torch.Tensor, cuts: torch.Tensor, texts: torch.Tensor) -> Units:
        firsts, of_words = cuts.nonzero()[:, 0], cuts.cumsum(0) - 1
        lasts = (firsts.roll(-1) - 1) % len(words)
        peaks = highest(self.features(words), of_words, len(firsts))
        means = reduce_runs(words, lasts - firsts + 1, "mean")
        pooled = torch.cat([peaks, means, words.index_select(0, firsts), words.index_select(0, lasts)], -1)
        states = self.context(self.unit(dropout(pooled, self.dropout, self.training)), texts[firsts]).states
        return Units(texts[firsts], firsts, lasts, states, peaks, of_words)

    def point(self, words: torch.Tensor, units: Units, anchors: torch.Tensor, signalled: torch.Tensor) -> Pointed:
        """Where each anchor's arguments lie among the units of its text."""
        own = units.of_words[anchors]
        near = own[:, None] + torch.arange(-self.reach, self.reach + 1, device=own.device)
        candidates = near.clamp(0, len(units.texts) - 1)
        real = (candidates == near) & (units.texts[candidates] == units.texts[own, None])
        before = units.states.index_select(0, candidates[:, self.reach - 1]) * real[:, self.reach - 1, None]
        read = torch.cat([words.index_select(0, anchors), units.states.index_select(0, own), before], -1)
        states = nn.functional.gelu(self.anchor(read) + self.anchor_kinds(signalled.long()))
        shape = len(POINTERS), -1
        keys = nn.functional.embedding(candidates, self.keys(units.states)).unflatten(-1, shape)
        matches = (keys * self.queries(states).unflatten(-1, shape)[:, None]).sum(-1).mT / keys.shape[-1] ** 0.5
        logits = (matches + self.distance(states).unflatten(-1, shape)).masked_fill(~real[:, None], -1e4)
        return Pointed(self.related(states)[:, 0], candidates, logits)

    def link_states(
        self, words: torch.Tensor, units: Units, anchors: torch.Tensor, signalled: torch.Tensor, heads: torch.Tensor
    ) -> torch.Tensor:
        """[anchors, head size], which the sense is read from. `heads` are the head units of Arg1 and Arg2."""
        first, second = (units.states.index_select(0, column) for column in heads.T)
        read = torch.cat([words.index_select(0, anchors), first, second, first * second], -1)
        kinds = self.link_kinds(2 * signalled + (heads[:, 0] > heads[:, 1]))
        states = nn.functional.gelu(self.link(dropout(read, 2 * self.dropout, self.training)) + kinds)
        return dropout(states, self.dropout, self.training)
