"""Matrix products, each by the best kernel that the processor has. Any other device takes PyTorch's own."""

from typing import Any

import torch
from torch import nn

_PROCESSOR = torch.backends.cpu.get_cpu_capability()
# On x86 PyTorch multiplies floats with MKL, which leaves AMD's AVX-512 unused. Its own oneDNN is then twice as fast.
HAS_ONEDNN = _PROCESSOR == "AVX512" and hasattr(torch.ops.mkldnn, "_linear_pointwise")
HAS_INT8 = (
    _PROCESSOR.startswith("AVX")
    and hasattr(torch.ops.onednn, "qlinear_pointwise")
    and hasattr(torch.ops.quantized, "embedding_bag_byte_prepack")
)
# Without these instructions, two neighbouring products of integers are added in 16 bits, which they must not overflow.
_HAS_VNNI = _PROCESSOR == "AVX512" and getattr(torch.cpu, "_is_vnni_supported", bool)()
_LEAST_WORK = 8_000_000  # multiplications, below which oneDNN takes longer to start than it saves


def _onednn(rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
    return torch.ops.mkldnn._linear_pointwise(rows, weight, bias, "none", [], "")


class _LearningProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
        context.save_for_backward(rows, weight)
        return _onednn(rows, weight, bias)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> Any:
        (rows, weight), needed = context.saved_tensors, context.needs_input_grad
        return (
            _onednn(gradient, weight.T) if needed[0] else None,
            _onednn(gradient.T, rows.T) if needed[1] else None,
            gradient.sum(0) if needed[2] else None,
        )


def product(rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
    """`torch.nn.functional.linear`."""
    large = rows.numel() * weight.shape[0] >= _LEAST_WORK
    if not (large and HAS_ONEDNN and rows.is_cpu and rows.dtype == torch.float32) or torch.is_autocast_enabled("cpu"):
        return nn.functional.linear(rows, weight, bias)
    multiply = _LearningProduct.apply if torch.is_grad_enabled() else _onednn
    return multiply(rows.flatten(0, -2), weight, bias).unflatten(0, rows.shape[:-1])


class Dense(nn.Linear):
    """A linear layer that multiplies by `product`."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return product(input, self.weight, self.bias)


def peaks(rows: torch.Tensor) -> torch.Tensor:
    """A column of each row's greatest magnitude, which is never quite 0."""
    return torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=1e-20)


class Int8Matrix:
    """A weight in 8-bit integers. Each row that it multiplies has its own range, so no result depends on the others."""

    def __init__(self, weight: torch.Tensor) -> None:
        steps = peaks(weight)
        if not _HAS_VNNI:
            steps = torch.maximum(steps, peaks(weight.unflatten(1, (-1, 2)).sum(2)))
        integers = (weight / steps.div_(127)).round_().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(integers, None)
        self.steps, self.zeros = steps[:, 0], torch.zeros(len(weight), dtype=torch.long)
        self.sums = integers.sum(1) * self.steps

    def __call__(self, rows: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        # This operator rounds each row to bytes in one pass, and ends it with two floats: its step and its least value.
        rounded, ranges = torch.ops.quantized.embedding_bag_byte_prepack(rows).split([rows.shape[1], 8], 1)
        steps, lows = ranges.clone(memory_format=torch.contiguous_format).view(torch.float32).chunk(2, 1)
        result = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, 0, self.packed, self.steps, self.zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(bias, result, steps, out=result).addcmul_(lows, self.sums)


class Int8Product:
    """A linear layer in 8-bit integers.

    A few of a transformer's dimensions are far larger than the rest, and would use up the integers' range. So each is
    centred and shrunk, by what it does in `sample`, and the weights grow to match (SmoothQuant, Xiao et al. 2023).
    """

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor, sample: torch.Tensor) -> None:
        centre, spread = sample.mean(0), sample.std(0)
        sizes = weight.square().mean(0).sqrt().clamp(min=1e-8)
        # With the mean spread added, a dimension that happens to be still in the sample isn't blown up.
        self.shrink = (sizes / (spread + spread.mean() + 1e-8)).sqrt()
        self.shift = -centre * self.shrink
        self.matrix, self.bias = Int8Matrix(weight / self.shrink), bias + weight @ centre

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        return self.matrix(torch.addcmul(self.shift, rows, self.shrink), self.bias)
