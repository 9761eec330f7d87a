"""Training examples from several sources, drawn anew each epoch, in batches of like length.

Order and noise depend on the seed, the epoch and the example alone, so a resumed run sees what an unbroken one does.
"""

import random
from collections.abc import Callable, Iterator, Sequence, Sized
from typing import Any, NamedTuple

import numpy as np
from torch.utils.data import Dataset, Sampler

from modeling_discre.train.scored_trainer import ScoredTrainer

_BATCHES_SORTED_TOGETHER = 40


class Part(NamedTuple):
    examples: Sequence[Sized]
    share: float = 1.0  # passes over the examples in one epoch
    vary: Callable[[Any, random.Random], Any] | None = None  # makes a noisy copy of an example

    @property
    def draws(self) -> int:
        return round(self.share * len(self.examples))


class Mixture(Dataset):
    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts, self.epoch = [part for part in parts if part.draws], 0
        if not self.parts:
            raise ValueError("There are no training examples. Give a --corpus, or a share such as --gdtb_share 1.")

    def __len__(self) -> int:
        return sum(part.draws for part in self.parts)

    def __getitem__(self, draw: tuple[int, int, int]) -> Any:
        part, index, noise = self.parts[draw[0]], draw[1], draw[2]
        return part.vary(part.examples[index], random.Random(noise)) if part.vary else part.examples[index]

    def set_epoch(self, epoch: int) -> None:
        """In an epoch that resumes on several processes, accelerate tells the dataset and can't reach the sampler."""
        self.epoch = epoch

    def sampler(self, batch_size: int, seed: int) -> Sampler:
        return _Draws(self, batch_size, seed)


class _Draws(Sampler):
    def __init__(self, mixture: Mixture, batch_size: int, seed: int) -> None:
        self.mixture, self.batch_size, self.seed = mixture, batch_size, seed
        self.lengths = [np.array([len(example) for example in part.examples]) for part in mixture.parts]

    def set_epoch(self, epoch: int) -> None:
        self.mixture.set_epoch(epoch)

    def __len__(self) -> int:
        return len(self.mixture)

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        epoch, columns = self.mixture.epoch, []
        rng = np.random.default_rng([self.seed, epoch])
        for number, (part, lengths) in enumerate(zip(self.mixture.parts, self.lengths, strict=True)):
            # Epochs go round one fixed order, so a source with a small share is still seen whole in time.
            cycle = np.random.default_rng([self.seed, number, 0]).permutation(len(lengths))
            drawn = cycle[(epoch * part.draws + np.arange(part.draws)) % len(cycle)]
            noise = rng.integers(2**62, size=len(drawn))
            columns.append(np.stack([np.full(len(drawn), number), drawn, noise, lengths[drawn]], 1))
        draws = rng.permutation(np.concatenate(columns))
        whole = len(draws) - len(draws) % self.batch_size
        groups = np.arange(whole) // (self.batch_size * _BATCHES_SORTED_TOGETHER)
        batches = np.lexsort((draws[:whole, 3], groups)).reshape(-1, self.batch_size)
        order = np.concatenate([rng.permutation(batches).ravel(), np.arange(whole, len(draws))])
        return map(tuple, draws[order, :3].tolist())


class MixtureTrainer(ScoredTrainer):
    """Trains on a `Mixture`, in the order of its own sampler."""

    def _get_train_sampler(self, train_dataset: Any = None) -> Sampler:
        return self.train_dataset.sampler(self.args.train_batch_size, self.args.seed)
