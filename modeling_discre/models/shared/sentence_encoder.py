"""A small BERT whose weights are stored in 8 bits: all-MiniLM-L6-v2, in the bundled default model."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from threading import Lock
from weakref import WeakKeyDictionary

import torch
from torch import nn

from .encoders import LEAST_INT8_WIDTH, PRODUCTS, Affine, Layer, int8_layers, layer_states, sample_ids
from .kernels import HAS_INT8

MINILM_SHAPE = {"vocab_size": 30522, "width": 384, "inner": 1536, "depth": 6, "heads": 12, "positions": 256}
PADDING, UNKNOWN_PIECE, OPENING, SEPARATOR = 0, 100, 101, 102  # in BERT's vocabulary
_FREQUENT_PIECES = 1996  # where its whole words begin, most frequent first
_BATCH_TOKENS = 2048
# Kept beside the encoders, since the kernels' own forms of the weights can't be copied or pickled.
_ready: WeakKeyDictionary[nn.Module, dict[tuple[torch.device, bool], list[Layer]]] = WeakKeyDictionary()
_making = Lock()

Update = Callable[[int, str], torch.Tensor]  # what to add to the weights of a layer's product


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
    """Its weights never change. A model adapts it with an `Update`."""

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
        self.width, self.heads, self.shapes = width, heads, shapes

    def embedded(self, ids: torch.Tensor, positions: torch.Tensor, sides: torch.Tensor) -> torch.Tensor:
        return self.norm(self.pieces.rows(ids).add_(self.positions[positions]).add_(self.sides[sides]))

    def affine_layers(self, update: Update | None = None) -> Iterator[Layer]:
        for number, modules in enumerate(self.blocks):
            steps = dict(modules.named_children())
            for name in PRODUCTS:
                stored = modules.get_submodule(name)
                weight = stored.rows().add_(update(number, name)) if update else stored.rows()  # type: ignore[operator]
                steps[name] = Affine(weight, stored.bias)  # type: ignore[assignment, arg-type]
            yield Layer(**steps, heads=self.heads)

    def sample_states(self) -> torch.Tensor:
        size, device = len(self.pieces.steps), self.positions.device
        ids = sample_ids(OPENING, SEPARATOR, range(min(_FREQUENT_PIECES, size - 1), min(size, 5000)), device)
        return self.embedded(ids, torch.arange(len(ids), device=device), torch.zeros_like(ids))

    def layers(self, update: Update | None = None) -> list[Layer]:
        """The layers in the fastest form for their device. They are made on first use, so give one `update` or none."""
        key = (device := self.positions.device), update is None
        with _making, torch.inference_mode(False), torch.no_grad(), torch.autocast("cpu", enabled=False):
            if key not in (ready := _ready.setdefault(self, {})):
                layers = self.affine_layers(update)
                integers = HAS_INT8 and device.type == "cpu" and self.width >= LEAST_INT8_WIDTH
                ready[key] = int8_layers(layers, self.sample_states()) if integers else list(layers)
            return ready[key]

    def forward(self, ids: torch.Tensor, sides: torch.Tensor, layers: Sequence[Layer]) -> torch.Tensor:
        """[sequences, 2, width]: the mean last state of each side of a sequence. `PADDING` may lie anywhere."""
        lengths, order = (ids != PADDING).sum(1).sort(stable=True)
        batches = torch.unique_consecutive(lengths.cumsum(0) // _BATCH_TOKENS, return_counts=True)[1].tolist()
        means = []
        for rows, sizes in zip(order.split(batches), lengths.split(batches), strict=True):
            real = ids[rows] != PADDING
            own_sides = sides.expand_as(ids)[rows][real]
            embedded = self.embedded(ids[rows][real], real.cumsum(1)[real] - 1, own_sides)
            (states,) = deque(layer_states(layers, embedded, sizes.tolist()), 1)
            groups = 2 * real.nonzero()[:, 0] + own_sides
            totals = states.new_zeros(2 * len(rows), self.width).index_add(0, groups, states)
            means.append(totals / torch.bincount(groups, minlength=len(totals)).clamp(min=1)[:, None])
        return torch.cat(means).unflatten(0, (-1, 2)).index_select(0, order.argsort())
