"""Trains the student on what the linker learned from, and on any labels that training.student.teacher made.

accelerate launch -m training.student training/recipes/fast.yaml [--any_field value]
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from types import SimpleNamespace

import torch
from torch import nn
from transformers import TrainingArguments, set_seed
from transformers.hf_argparser import HfArg

from dataset_scripts.posts import read_posts
from modeling_discre import StudentConfig, StudentModel, StudentProcessor
from modeling_discre.models.links.tags import CONNECTIVE, CONTINUES
from modeling_discre.models.shared.vocabulary import SPELLING_ROWS
from modeling_discre.train.facts import read_facts
from modeling_discre.train.resuming import train
from training.linker.calibrate import DevSets
from training.linker.data import DataArguments, TrainingText
from training.linker.passages import Passage
from training.linker.prose import prose_paragraphs
from training.shared import hub
from training.shared.finishing import finish_run
from training.shared.mixture import Mixture, MixtureTrainer, Part
from training.shared.recipe import parse_recipe

from .examples import MOST_INSERTED, MOST_RHETORIC, Example, Examples, collate
from .losses import StudentWithLoss, Table
from .optimizer import student_optimizer
from .taught import taught_passages
from .teacher import read_labels
from .words import frequent_words, word_vectors

Drawn = dict[str, list[Passage]]


@dataclass
class StudentArguments:
    labels: str | None = HfArg(default=None, help="What training.student.teacher wrote, to learn from that too.")
    init_from: str | None = HfArg(default=None, help="A student without a judge, to go on from.")
    taught: float = HfArg(default=1.0, help="The share of the teacher's texts in each draw.")
    word_vectors: list[str] = HfArg(
        default_factory=lambda: ["hub:FacebookAI/roberta-base"], help="What the table is made from."
    )
    draws: int = HfArg(default=3, help="How often the passages are drawn and varied. An epoch is as long as one draw.")
    vector_size: int = HfArg(default=256, help="The directions that are kept of each.")
    vocab_size: int = HfArg(default=50_000, help="The most words that have a row of their own.")
    dropout: float = HfArg(default=0.15, help="The rate on the words' vectors and the units', and half that on links'.")
    word_dropout: float = HfArg(default=0.05, help="How often a word is read by its spelling alone.")
    pair_signal_bias: float = HfArg(default=0.6, help="Added at the end to the log odds that a pair has a connective.")
    batch_tokens: int = HfArg(default=2500, help="The words in one step.")


def _vocabulary_texts(passages: Drawn) -> Iterator[str]:
    yield from (post.text for post in read_posts())
    yield from (" ".join(sentences) for sentences in prose_paragraphs([]))
    labelled = (drawn for name, drawn in passages.items() if not name.startswith("taught"))  # the rest are above
    yield from dict.fromkeys(passage.text for passage in chain(*labelled))


def _batches(examples: list[Example], tokens: int, rng: random.Random) -> list[list[Example]]:
    """Nothing is padded, so a batch holds examples of every kind and length."""
    batches: list[list[Example]] = []
    size = tokens
    for example in rng.sample(examples, len(examples)):
        if size >= tokens:
            batches.append([])
            size = 0
        batches[-1].append(example)
        size += len(example)
    return batches


def _fresh(vectors: torch.Tensor, options: StudentArguments) -> StudentWithLoss:
    model = StudentModel(StudentConfig(vocab_size=len(vectors), dropout=options.dropout))
    for layer in model.modules():  # the stock start, made for wide transformers, is too small for these layers
        if isinstance(layer, nn.Linear | nn.Conv2d | nn.LSTM):
            layer.reset_parameters()
        if isinstance(layer, nn.Conv2d):  # at first a word counts for more than its neighbours
            layer.weight.data[..., layer.kernel_size[1] // 2] += 1
    table = Table(vectors, model.config.hidden_size, options.word_dropout)
    return StudentWithLoss(model, table, MOST_INSERTED, MOST_RHETORIC)


def _continued(folder: str, options: StudentArguments) -> StudentWithLoss:
    """Its table's rows are the fixed vectors, under a projection that at first changes nothing."""
    model = StudentModel.from_pretrained(folder)
    words, spelling = model.table.weight.detach().clone().split([model.config.vocab_size, SPELLING_ROWS])
    table = Table(words, model.config.hidden_size, options.word_dropout)
    table.load_state_dict({"project.weight": torch.eye(model.config.hidden_size), "spelling": spelling})
    return StudentWithLoss(model, table, MOST_INSERTED, MOST_RHETORIC)


def _fit(
    module: StudentWithLoss, make: Examples, draws: Iterable[Drawn], tokens: int, arguments: TrainingArguments
) -> None:
    drawn = [list(map(make, chain(*passages.values()))) for passages in draws]
    examples = list(chain(*drawn))
    print(f"There are {sum(map(len, examples)):,} words to learn from.")
    batches = _batches(examples, tokens, random.Random(arguments.seed))
    trainer = MixtureTrainer(
        model=module,
        args=arguments,
        train_dataset=Mixture([Part(batches, 1 / len(drawn))]),
        data_collator=lambda batches: collate(list(chain(*batches))),
        optimizers=(student_optimizer(module, arguments), None),
        score=lambda: DevSets(SimpleNamespace(model=module.fold(), processor=make.processor)).score(),
    )
    train(trainer)


def main(argv: Sequence[str] | None = None) -> None:
    options, data, arguments = parse_recipe(StudentArguments, DataArguments, TrainingArguments, argv=argv)
    hub.begin(arguments, data.sources, [options.init_from])
    set_seed(arguments.seed)
    torch.set_flush_denormal(True)  # tiny gradients otherwise slow a CPU down
    labels = read_labels(options.labels) if options.labels else []
    with arguments.main_process_first(desc="building the data"):
        text = TrainingText(data, arguments.seed)
        taught = (text.rng.sample(labels, round(len(labels) * options.taught)) for _ in range(options.draws))
        draws = (text.for_linker() | taught_passages(rows, text.rng) for rows in taught)
        first = next(draws)
        if options.init_from:
            processor = StudentProcessor.from_pretrained(options.init_from)
            module = _continued(options.init_from, options)
        else:
            processor = StudentProcessor(frequent_words(_vocabulary_texts(first), options.vocab_size))
            vectors = word_vectors(processor.vocabulary.words, options.word_vectors, options.vector_size)
            module = _fresh(vectors, options)
    _fit(module, Examples(processor), chain([first], draws), options.batch_tokens, arguments)

    module.model.heads.tags.bias.data[-(CONTINUES + 1) :][CONNECTIVE:CONTINUES] += options.pair_signal_bias
    if arguments.process_index == 0:
        finish_run(
            arguments,
            model="student",
            parts=[module.fold(), processor],
            recipe=asdict(options) | asdict(data),
            sources=data.sources,
            examples={name: len(drawn) for name, drawn in first.items() if drawn},
            results={},
            **({"init_from": read_facts(options.init_from)} if options.init_from else {}),
        )
        print(f"Saved {arguments.output_dir}. Next: python -m training.student.judge training/recipes/fast_judge.yaml")
