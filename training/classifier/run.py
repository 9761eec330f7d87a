"""Fine-tunes any Hub encoder, or a DiscRE checkpoint, to classify texts or pairs of arguments.

accelerate launch -m training.classifier training/recipes/bert_gdtb.yaml [--any_field value]
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import (
    AutoConfig,
    AutoModelForSequenceClassification,
    AutoProcessor,
    AutoTokenizer,
    TrainingArguments,
    set_seed,
)
from transformers.hf_argparser import HfArg

from modeling_discre import DEFAULT_CHECKPOINT, DiscREProcessor
from modeling_discre.models.senses import CLASSES
from training.shared import hub
from training.shared.facts import write_facts
from training.shared.measures import Measures, label_measures, relation_measures
from training.shared.mixture import Mixture, Part
from training.shared.provenance import sources_of
from training.shared.recipe import parse_recipe, recipe_facts
from training.shared.tasks import Task
from training.shared.trainer import MixtureTrainer, remove_checkpoints, train

from .data import RELATIONS, LabelledData


@dataclass
class ClassifierArguments:
    model: str = HfArg(default="default", help="A Hub encoder, a DiscRE checkpoint, or default for the bundled one.")
    max_length: int = HfArg(default=256, help="A Hub encoder reads this many tokens. DiscRE reads the whole text.")


@dataclass
class Example:
    inputs: Any  # a DiscRE document, or a tokenizer's ids
    length: int
    label: int

    def __len__(self) -> int:
        return self.length


def load_model(checkpoint: str, labels: list[str], sources: set[str]) -> tuple[Any, Any]:
    """The model with a head for these labels, and its processor or tokenizer."""
    config = AutoConfig.from_pretrained(checkpoint, trust_remote_code=False)
    if config.model_type == "satoke":
        raise ValueError(f"{checkpoint} is a SATokE model. Train its classifiers with training.satoke.")
    config.id2label, config.label2id = dict(enumerate(labels)), {label: i for i, label in enumerate(labels)}
    config.problem_type, config.training_sources = "single_label_classification", sorted(sources)
    model = AutoModelForSequenceClassification.from_pretrained(
        checkpoint, config=config, ignore_mismatched_sizes=True, dtype=torch.float32
    )
    return model, (AutoProcessor if config.model_type == "discre" else AutoTokenizer).from_pretrained(checkpoint)


def encode(task: Task, reader: Any, max_length: int) -> list[Example]:
    if isinstance(reader, DiscREProcessor):
        documents = reader.prepare(task.inputs)
        return [Example(d, d.length, int(label)) for d, label in zip(documents, task.targets, strict=True)]
    examples, cut = [], 0
    max_length = min(max_length, reader.model_max_length)
    for item, label in zip(task.inputs, task.targets, strict=True):
        texts = [item] if isinstance(item, str) else item
        ids = reader(*texts, verbose=False)
        if len(ids["input_ids"]) > max_length:
            ids, cut = reader(*texts, truncation=True, max_length=max_length), cut + 1
        examples.append(Example(dict(ids), len(ids["input_ids"]), int(label)))
    if cut:
        print(f"{cut:,} of {len(examples):,} inputs are cut to {max_length} tokens. See --max_length.")
    return examples


def collate(examples: Sequence[Example], reader: Any) -> dict[str, torch.Tensor]:
    inputs = [example.inputs for example in examples]
    batch = reader.collate(inputs) if isinstance(reader, DiscREProcessor) else reader.pad(inputs, return_tensors="pt")
    return {**batch, "labels": torch.tensor([example.label for example in examples])}


@torch.no_grad()
def predict(model: Any, reader: Any, examples: Sequence[Example], batch_size: int) -> np.ndarray:
    """[examples, labels] probabilities."""
    model.eval()
    order, found = (
        np.argsort([len(example) for example in examples]),
        np.empty((len(examples), model.config.num_labels)),
    )
    for start in range(0, len(order), batch_size):
        rows = order[start : start + batch_size]
        batch = {name: part.to(model.device) for name, part in collate([examples[i] for i in rows], reader).items()}
        found[rows] = model(**batch).logits.float().softmax(-1).cpu().numpy()
    return found


def score(task: Task, rows: np.ndarray, probabilities: np.ndarray, relations: bool) -> Measures:
    """The measures that the tables use."""
    best = probabilities.argmax(1)
    if not relations:
        return label_measures(task.targets[rows], best, probabilities[:, 1] if len(task.labels) == 2 else None)
    shares = probabilities @ np.array([[label.startswith(name) for name in CLASSES] for label in task.labels])
    classes = [dict(zip(CLASSES, row, strict=True)) for row in shares.tolist()]
    return relation_measures(task.take(rows), [task.labels[index] for index in best], classes)


def main(argv: Sequence[str] | None = None) -> None:
    options, data, arguments = parse_recipe(ClassifierArguments, LabelledData, TrainingArguments, argv=argv)
    checkpoint = DEFAULT_CHECKPOINT if options.model == "default" else options.model
    if Path(checkpoint).resolve() == Path(arguments.output_dir).resolve():
        raise ValueError(f"Training would overwrite {checkpoint}. Give another --output_dir.")
    hub.begin(arguments, data.sources(), [checkpoint])
    set_seed(arguments.seed)
    with arguments.main_process_first(desc="building the data"):
        task, sources = data.task(), data.sources() | sources_of(checkpoint)
    model, reader = load_model(checkpoint, task.labels, sources)
    examples = encode(task, reader, options.max_length)

    def measures(split: str) -> Measures:
        rows = task.splits[split]
        found = predict(model, reader, [examples[row] for row in rows], arguments.per_device_eval_batch_size)
        return score(task, rows, found, data.data in RELATIONS)

    def dev_scores() -> dict[str, float]:
        """`score` picks the best checkpoint: the measure that the task is reported by."""
        scores = {name: found["value"] for name, found in measures("validation").items()}
        ranked = data.data in ("counterfactuals", "dissonance")
        main = f"level{data.level}" if data.data in RELATIONS else "auc" if ranked else "weighted_f1"
        return {**scores, "score": scores[main]}

    trainer = MixtureTrainer(
        model=model,
        args=arguments,
        train_dataset=Mixture([Part([examples[row] for row in task.splits["train"]])]),
        data_collator=partial(collate, reader=reader),
        processing_class=reader,
        score=dev_scores,
    )
    train(trainer)
    if trainer.is_world_process_zero():
        model.save_pretrained(arguments.output_dir)
        reader.save_pretrained(arguments.output_dir)
        results = {split: measures(split) for split in task.splits if split != "train"}
        write_facts(
            arguments.output_dir,
            model="classifier",
            recipe=recipe_facts(arguments, **asdict(options), **asdict(data)),
            sources=sorted(sources),
            pairs=not isinstance(task.inputs[0], str),
            examples={split: len(rows) for split, rows in task.splits.items()},
            results=results,
        )
        remove_checkpoints(arguments.output_dir)
        hub.finish(arguments)
        for split, found in results.items():
            print(f"{split}: " + ", ".join(f"{name} {entry['value']:.3f}" for name, entry in found.items()))
        print(f"Saved {arguments.output_dir}. Its README.md shows how to use it.")
