"""The `Trainer` set-up that the fit and the classifier share."""

import math
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import EarlyStoppingCallback, PrinterCallback, Trainer, TrainingArguments

from modeling_discre.train.resuming import train

from .recipe import SATokERecipe


def run_trainer(
    model: torch.nn.Module,
    parameter_groups: list[dict[str, Any]],
    recipe: SATokERecipe,
    folder: Path,
    *,
    train_rows: Sequence[Any],
    dev_rows: Sequence[Any],
    collate: Callable[[list[Any]], dict[str, Any]],
    batch_size: int,
    epochs: int,
    patience: int,
    check_epochs: int = 1,
    schedule: str = "constant",
    accuracy: Callable[[Any], dict[str, float]] | None = None,
) -> int:
    """Trains with Adam, and says how many epochs lie behind the weights that it leaves in the model.

    With any patience, those are the weights with the best dev accuracy or, if none is given, the least dev loss.
    """
    epoch_steps = math.ceil(len(train_rows) / batch_size)
    check_steps = epoch_steps * min(check_epochs, epochs)
    arguments = TrainingArguments(
        output_dir=str(folder),
        seed=recipe.seed,
        use_cpu=recipe.use_cpu,
        num_train_epochs=epochs,
        per_device_train_batch_size=batch_size,
        per_device_eval_batch_size=batch_size,
        lr_scheduler_type=schedule,
        max_grad_norm=0,
        eval_strategy="steps" if patience else "no",
        eval_steps=check_steps,
        save_steps=check_steps,
        save_total_limit=2,
        load_best_model_at_end=bool(patience),
        metric_for_best_model=("accuracy" if accuracy else "loss") if patience else None,
        logging_strategy="no",
        disable_tqdm=not sys.stderr.isatty(),
        remove_unused_columns=False,
        dataloader_pin_memory=False,
    )
    if arguments.world_size > 1 or arguments.n_gpu > 1:
        raise ValueError(
            "SATokE trains on one device. Launch it with `accelerate launch --num_processes 1`, "
            "and choose one GPU with CUDA_VISIBLE_DEVICES."
        )
    model.to(arguments.device)
    trainer = Trainer(
        model,
        arguments,
        data_collator=collate,
        train_dataset=train_rows,
        eval_dataset=dev_rows,
        compute_metrics=accuracy,
        optimizers=(torch.optim.Adam(parameter_groups, fused=True), None),
        callbacks=[EarlyStoppingCallback(patience)] if patience else [],
    )
    trainer.remove_callback(PrinterCallback)
    train(trainer)
    return (trainer.state.best_global_step if patience else trainer.state.global_step) // epoch_steps
