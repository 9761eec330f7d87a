"""The layers of a BERT or a RoBERTa, over sequences that lie end to end, so that no work is spent on padding."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import torch
from torch import nn

from .kernels import Int8Product, product

Step = Callable[[torch.Tensor], torch.Tensor]
PRODUCTS = ("queries_keys_values", "attended", "widen", "narrow")
LEAST_INT8_WIDTH = 256  # a narrower network gains nothing from integers


class Affine(NamedTuple):
    weight: torch.Tensor
    bias: torch.Tensor

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        return product(rows, self.weight, self.bias)


class Layer(NamedTuple):
    """The steps of one layer. Each may be a module, or stand in for one in another precision."""

    queries_keys_values: Step
    attended: Step
    widen: Step
    narrow: Step
    first_norm: Step
    second_norm: Step
    heads: int

    def with_products(self, products: Mapping[str, Any]) -> "Layer":
        return self._replace(**products)


def _attend(projected: torch.Tensor, runs: list[tuple[int, int]], heads: int) -> torch.Tensor:
    """Neighbouring sequences of one length share a call. Without a mask, none is touched by the others' rounding."""
    parts = []
    for run, (count, length) in zip(projected.split([count * length for count, length in runs]), runs, strict=True):
        queries, keys, values = run.view(count, length, 3, heads, -1).permute(2, 0, 3, 1, 4)
        attended = nn.functional.scaled_dot_product_attention(queries.float(), keys.float(), values.float())
        parts.append(attended.transpose(1, 2).reshape(count * length, -1))
    return (torch.cat(parts) if len(parts) > 1 else parts[0]).to(projected.dtype)


def layer_states(layers: Sequence[Layer], states: torch.Tensor, lengths: Sequence[int]) -> Iterator[torch.Tensor]:
    """The states after each layer, as [sum of lengths, width]. It is quickest where the lengths are sorted."""
    runs = [(len(list(run)), length) for length, run in groupby(lengths)]
    for layer in layers:
        attended = _attend(layer.queries_keys_values(states), runs, layer.heads)
        states = layer.first_norm(layer.attended(attended) + states)
        states = layer.second_norm(layer.narrow(nn.functional.gelu(layer.widen(states))) + states)
        yield states


@torch.no_grad()
def int8_layers(layers: Iterable[Layer], sample: torch.Tensor) -> list[Layer]:
    """Layers whose products are `Affine`, in integers. `sample` is the input states of one sequence."""
    made, products = [], dict[str, Step]()

    def making(name: str, affine: Affine, rows: torch.Tensor) -> torch.Tensor:
        products[name] = Int8Product(affine.weight, affine.bias, rows)
        return affine(rows)

    for layer in layers:
        watched = layer.with_products({name: partial(making, name, getattr(layer, name)) for name in PRODUCTS})
        (sample,) = layer_states([watched], sample, [len(sample)])
        made.append(layer.with_products(products))
    return made


def sample_ids(first: int, last: int, vocabulary: range, device: torch.device) -> torch.Tensor:
    """A fixed sequence of tokens between two edge tokens. As in a text, those that open `vocabulary` recur."""
    ids = [vocabulary[int((step * 37 % 126 / 126) ** 4 * len(vocabulary))] for step in range(126)]
    return torch.tensor([first, *ids, last], device=device)
