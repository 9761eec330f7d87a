"""Holds rows out at random."""

import random
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any


def random_splits(labels: Mapping[Any, Hashable], names: Sequence[str], share: float, seed: int = 0) -> dict[Any, str]:
    """The split of each key: `share` of each label's keys go to each of `names`, and the rest to "train".

    Copies of a text are one key, so they stay together. A label with too few keys to share out is all in "train".
    """
    by_label = defaultdict(list)
    for key, label in labels.items():
        by_label[label].append(key)
    splits: dict[Any, str] = {}
    for keys in by_label.values():
        random.Random(seed).shuffle(keys)
        held = min(max(round(len(keys) * share), 1), (len(keys) - 1) // len(names))
        drawn = [name for name in names for _ in range(held)]
        splits.update(zip(keys, drawn + ["train"] * (len(keys) - len(drawn)), strict=True))
    return splits
