"""Batches for `transformers.Trainer`."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch


class DiscRECollator:
    """Pads rows into a batch, for any of this package's models. `Trainer` saves the processor with the model.

    A row is what the processor made of a text, as `dataset.map` stores it, with a `label` or `labels`. It may instead
    hold a raw `text` and `text_pair`, which `Trainer` passes on only with `remove_unused_columns=False`.

    >>> encoded = dataset.map(lambda rows: processor(rows["text"], padding=False), batched=True)
    >>> Trainer(model, TrainingArguments("out"), train_dataset=encoded, data_collator=DiscRECollator(processor)).train()
    """

    def __init__(self, processor: Any) -> None:
        self.tokenizer = processor  # the name under which `Trainer` looks for it

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, torch.Tensor]:
        columns = {name: [row[name] for row in rows] for name in rows[0]}
        if "input_ids" not in columns:
            if "text" not in columns:
                raise ValueError(
                    "The rows hold neither input_ids nor text. Encode them first, with dataset.map(lambda rows: "
                    'processor(rows["text"]), batched=True), or pass TrainingArguments(remove_unused_columns=False).'
                )
            columns |= self.tokenizer(columns["text"], columns.get("text_pair"))
        batch = self.tokenizer.pad(columns)
        return {"labels" if name in ("label", "label_ids") else name: part for name, part in batch.items()}
