"""A `Trainer` that resumes by itself, and evaluates by a function."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from transformers import Trainer

from .mixture import Mixture


def _is_whole(checkpoint: Path, processes: int) -> bool:
    """The trainer's state is written last, so a checkpoint that a kill cut short lacks it."""
    try:
        json.loads((checkpoint / "trainer_state.json").read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return False
    return processes == 1 or len(list(checkpoint.glob("rng_state_*.pth"))) in (0, processes)


def train(trainer: Trainer) -> Any:
    """Trains, going on from the last whole checkpoint in the output folder if there is one."""
    folder = Path(trainer.args.output_dir)
    checkpoints = sorted(folder.glob("checkpoint-[0-9]*"), key=lambda path: int(path.name.split("-")[1]))
    whole = [path for path in checkpoints if _is_whole(path, trainer.args.world_size)]
    resume = trainer.args.resume_from_checkpoint or (str(whole[-1]) if whole else None)
    if resume and trainer.is_world_process_zero():
        print(f"Going on from {resume}. To start afresh, delete {folder}.")
    trainer.args.restore_callback_states_from_checkpoint = True  # early stopping keeps its count
    return trainer.train(resume_from_checkpoint=resume)


def remove_checkpoints(folder: str | Path) -> None:
    """Deletes a finished run's optimiser states. They are pickles, and must not be published with the model."""
    for checkpoint in Path(folder).glob("checkpoint-[0-9]*"):
        shutil.rmtree(checkpoint)


class MixtureTrainer(Trainer):
    """Trains on a `Mixture`, and evaluates by calling `score`, which can run the whole pipeline on raw text."""

    def __init__(self, *, score: Callable[[], dict[str, float]], train_dataset: Mixture, **options: Any) -> None:
        options["args"].remove_unused_columns = False
        super().__init__(train_dataset=train_dataset, eval_dataset=[None], **options)
        self.score = score

    def _get_train_sampler(self, train_dataset: Any = None) -> Any:
        return self.train_dataset.sampler(self.args.train_batch_size, self.args.seed)

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        self.model.eval()
        metrics = {f"eval_{name}": float(value) for name, value in self.score().items()}
        self.log(metrics)
        self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics
