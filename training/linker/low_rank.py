"""Trains low-rank updates (LoRA, Hu et al. 2022) over layers that stay fixed.

On a processor that multiplies 8-bit integers quickly, the fixed weights do so in both directions. That is twice as
fast as floats or more, and the updates learn with the rounding that they will meet in use.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import nn

from modeling_discre.models.shared.encoders import LEAST_INT8_WIDTH, PRODUCTS, Affine, Layer, Step, int8_layers
from modeling_discre.models.shared.kernels import HAS_INT8, Int8Matrix, Int8Product, peaks, product

Factors = Callable[[int, str], tuple[torch.Tensor, torch.Tensor] | None]  # down and up, of a layer's product


class LowRank(nn.Module):
    """An update of a matrix."""

    def __init__(self, outputs: int, inputs: int, rank: int) -> None:
        super().__init__()
        self.down, self.up = nn.Linear(inputs, rank, bias=False), nn.Linear(rank, outputs, bias=False)


class _InIntegers(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: torch.Tensor, fixed: Int8Product, back: Step) -> torch.Tensor:
        context.back = back
        return fixed(rows)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> Any:
        return context.back(gradient), None, None


def _passing_gradients(fixed: Step, plain: Affine) -> Step:
    if not isinstance(fixed, Int8Product):
        return fixed
    sizes = peaks(plain.weight)
    turned, zero = Int8Matrix((plain.weight / sizes).T.contiguous()), sizes.new_zeros(())
    return lambda rows: _InIntegers.apply(rows, fixed, lambda gradient: turned(gradient * sizes.T, zero))


def _updated(fixed: Step, factors: Callable[[], Any], rows: torch.Tensor) -> torch.Tensor:
    down, up = factors()
    return fixed(rows).add_(product(product(rows, down), up))


def adapted_layers(layers: Sequence[Layer], sample: torch.Tensor, factors: Factors) -> list[Layer]:
    """`layers` have `Affine` products. Each for which `factors` gives an update adds that to its result."""
    in_integers = HAS_INT8 and sample.is_cpu and sample.shape[1] >= LEAST_INT8_WIDTH

    def adapted(number: int, fixed: Layer, name: str) -> Step:
        step = _passing_gradients(getattr(fixed, name), getattr(layers[number], name))
        return partial(_updated, step, partial(factors, number, name))

    return [
        fixed.with_products({name: adapted(number, fixed, name) for name in PRODUCTS if factors(number, name)})
        for number, fixed in enumerate(int8_layers(layers, sample) if in_integers else layers)
    ]
