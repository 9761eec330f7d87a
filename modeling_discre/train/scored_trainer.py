"""A `Trainer` that evaluates by calling a function."""

from collections.abc import Callable
from typing import Any

from transformers import Trainer


class ScoredTrainer(Trainer):
    """Takes examples of any kind, and evaluates by calling `score`, which can run the whole pipeline on raw text."""

    def __init__(self, *, score: Callable[[], dict[str, float]], **options: Any) -> None:
        options["args"].remove_unused_columns = False
        super().__init__(eval_dataset=[None], **options)
        self.score = score

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        self.model.eval()
        metrics = {f"eval_{name}": float(value) for name, value in self.score().items()}
        self.log(metrics)
        self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics
