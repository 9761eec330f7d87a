"""A small BERT whose weights are stored in 8 bits: all-MiniLM-L6-v2, in the bundled default model."""

from collections.abc import Iterator, Sequence
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import nn

from .encoders import LEAST_INT8_WIDTH, PRODUCTS, Affine, Layer, int8_layers, layer_states, sample_ids
from .kernels import HAS_INT8
from .recurrent import reduce_runs

MINILM_SHAPE = {"vocab_size": 30522, "width": 384, "inner": 1536, "depth": 6, "heads": 12, "positions": 256}
PADDING, UNKNOWN_PIECE, OPENING, SEPARATOR = 0, 100, 101, 102  # in BERT's vocabulary
_FREQUENT_PIECES = 1996  # where its whole words begin, most frequent first
_BATCH_TOKENS = 2048
# Kept beside the encoders, since the kernels' own forms of the weights can't be copied or pickled.
_ready: WeakKeyDictionary[nn.Module, dict[torch.device, list[Layer]]] = WeakKeyDictionary()
_making = Lock()


class Stored(nn.Module):
    """A matrix of 8-bit integers with a step for each row."""

    def __init__(self, rows: int, columns: int, bias: bool = True) -> None:
        super().__init__()
        self.integers = nn.Buffer(torch.zeros(rows, columns, dtype=torch.int8))
        self.steps = nn.Buffer(torch.zeros(rows, 1))
        self.bias = nn.Buffer(torch.zeros(rows if bias else 0))

    def rows(self, chosen: torch.Tensor | slice = slice(None)) -> torch.Tensor:
        return self.integers[chosen].float().mul_(self.steps[chosen])


class SentenceEncoder(nn.Module):
    """Its weights never change."""

    def __init__(self, vocab_size: int, width: int, inner: int, depth: int, heads: int, positions: int) -> None:
        super().__init__()
        self.pieces = Stored(vocab_size, width, bias=False)
        self.positions, self.sides = nn.Buffer(torch.zeros(positions, width)), nn.Buffer(torch.zeros(2, width))
        self.norm = nn.LayerNorm(width, 1e-12)
        shapes = dict(zip(PRODUCTS, [(3 * width, width), (width, width), (inner, width), (width, inner)], strict=True))
        self.blocks = nn.ModuleList(
            nn.ModuleDict(
                {name: Stored(*shape) for name, shape in shapes.items()}
                | {name: nn.LayerNorm(width, 1e-12) for name in ("first_norm", "second_norm")}
            )
            for _ in range(depth)
        )
        self.width, self.heads = width, heads

    def _embedded(self, ids: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
        return self.norm(self.pieces.rows(ids).add_(self.positions[positions]).add_(self.sides[0]))

    def _affine_layers(self) -> Iterator[Layer]:
        for modules in self.blocks:
            steps: dict[str, Any] = dict(modules.named_children())
            steps |= {name: Affine(steps[name].rows(), steps[name].bias) for name in PRODUCTS}
            yield Layer(**steps, heads=self.heads)

    def _sample_states(self) -> torch.Tensor:
        size, device = len(self.pieces.steps), self.positions.device
        ids = sample_ids(OPENING, SEPARATOR, range(min(_FREQUENT_PIECES, size - 1), min(size, 5000)), device)
        return self._embedded(ids, torch.arange(len(ids), device=device))

    def _layers(self) -> list[Layer]:
        """The layers in the fastest form for their device, made on first use."""
        device = self.positions.device
        with _making, torch.inference_mode(False), torch.no_grad(), torch.autocast("cpu", enabled=False):
            if device not in (ready := _ready.setdefault(self, {})):
                layers = self._affine_layers()
                integers = HAS_INT8 and device.type == "cpu" and self.width >= LEAST_INT8_WIDTH
                ready[device] = int8_layers(layers, self._sample_states()) if integers else list(layers)
            return ready[device]

    def forward(self, ids: torch.Tensor, depths: Sequence[int]) -> torch.Tensor:
        """[sequences, depths, width]: each one's mean state after so many layers. `PADDING` may lie anywhere."""
        lengths, order = (ids != PADDING).sum(1).sort(stable=True)
        batches = torch.unique_consecutive(lengths.cumsum(0) // _BATCH_TOKENS, return_counts=True)[1].tolist()
        layers, pooled = self._layers()[: max(depths)], []
        for rows, sizes in zip(ids[order].split(batches), lengths.split(batches), strict=True):
            real = rows != PADDING
            states = layer_states(layers, self._embedded(rows[real], real.cumsum(1)[real] - 1), sizes.tolist())
            means = [reduce_runs(each, sizes, "mean") for depth, each in enumerate(states, 1) if depth in depths]
            pooled.append(torch.stack(means, 1))
        return torch.cat(pooled).index_select(0, order.argsort())
