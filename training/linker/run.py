"""Trains the linker's first pass, then its adapter and heads.

accelerate launch -m training.linker training/recipes/accurate.yaml [--any_field value]
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import torch
from torch import nn
from transformers import TrainingArguments, set_seed
from transformers.hf_argparser import HfArg

from dataset_scripts import load_dataset
from modeling_discre import LinkerModel, LinkerProcessor
from modeling_discre.models.linker.layers_linker import Standardize
from modeling_discre.models.linker.windows_linker import ID, framed
from modeling_discre.models.links.tags import CONNECTIVE, CONTINUES
from modeling_discre.train.facts import read_facts
from modeling_discre.train.resuming import remove_checkpoints, train
from training.shared import hub
from training.shared.cause_scores import cause_scores
from training.shared.finishing import finish_run
from training.shared.mixture import Mixture, MixtureTrainer, Part
from training.shared.recipe import parse_recipe

from .adapter import Adapter, fresh_linker, save_adapter, start_from
from .data import DataArguments, TrainingText
from .dev import Reading, class_hits, dev_relations, read_pairs
from .examples import Example, collate, cut_example, in_batches, link_example
from .losses import CutterWithLoss, LinkerWithLoss

_SAMPLE = 128  # examples from which the states' mean and deviation are taken


@dataclass
class LinkerArguments:
    encoder: str = HfArg(default="FacebookAI/roberta-base", help="A Hub encoder of the RoBERTa family.")
    init_from: str | None = HfArg(default=None, help="The folder of an adapter over that encoder, to go on from.")
    start_share: float = HfArg(default=0.0, help="That adapter's share in the saved weights, which steadies them.")
    fixed_layers: int = HfArg(default=4, help="This many of the lowest layers get no adapter.")
    cut_layers: int = HfArg(default=4, help="The first pass reads this many of those.")
    cut_threshold: float = HfArg(default=0.2, help="The least probability at which it proposes a unit.")
    lora_rank: int = HfArg(default=32, help="The rank of the adapter on each linear layer above those.")
    lora_scale: float = HfArg(default=2.0, help="What its updates are multiplied by.")
    kept_strength: float = HfArg(
        default=1.0, help="The share of those updates that the saved model keeps. Less stays closer to the encoder."
    )
    head_learning_rate: float = HfArg(default=6e-4, help="The rate of the heads. learning_rate is the adapter's.")
    cutter_learning_rate: float = HfArg(default=1.5e-3, help="The rate of the first pass.")
    pair_signal_bias: float = HfArg(
        default=1.2,
        help="Added at the end to the log odds that a given pair has a connective. The mixture holds over three times "
        "the corpus's share of implicit pairs, so without it an 'and' is often passed over.",
    )
    batch_tokens: int = HfArg(default=1200, help="The tokens in one step.")


@torch.no_grad()
def _standardize(layer: Standardize, model: LinkerModel, examples: Sequence[Example], layers: Sequence[int]) -> None:
    states = []
    for example in examples[:: max(len(examples) // _SAMPLE, 1)]:
        tokens, mask = (part.to(model.device) for part in framed([example.sequence], model.config))
        states.append(model.encode(tokens[..., ID], mask, layers)[1:-1])
    layer.fit(torch.cat(states))


def _fit(
    module: nn.Module,
    groups: list[dict[str, Any]],
    batches: Sequence[Any],
    collator: Callable[..., Any],
    arguments: TrainingArguments,
    score: Callable[[], dict[str, float]],
) -> None:
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=arguments.weight_decay, fused=True)
    options: dict[str, Any] = {"data_collator": collator, "optimizers": (optimizer, None)}
    train(MixtureTrainer(model=module, args=arguments, train_dataset=Mixture([Part(batches)]), score=score, **options))


def _quick_score(model: LinkerModel, processor: LinkerProcessor) -> dict[str, float]:
    """The dev figures that move most in training. training.linker.calibrate measures the rest."""
    implicit = [row for row in dev_relations("gdtb") if row["relation_type"] == "Implicit"]
    written = load_dataset("causal_passages", "written")["validation"].to_list()
    pairs, texts = read_pairs(model, processor, implicit), Reading(model, processor, [row["text"] for row in written])
    return {"implicit": mean(class_hits(pairs.records(), implicit)), **cause_scores(written, texts.records())}


def main(argv: Sequence[str] | None = None) -> None:
    options, data, arguments = parse_recipe(LinkerArguments, DataArguments, TrainingArguments, argv=argv)
    if options.cut_layers > options.fixed_layers:
        raise ValueError("The first pass learns before the adapter, so --cut_layers can't be above --fixed_layers.")
    hub.begin(arguments, data.sources, [options.init_from])
    set_seed(arguments.seed)
    saved_scale = options.lora_scale * options.kept_strength
    first_settings = {"cut_layers": options.cut_layers, "cut_threshold": options.cut_threshold}
    model, processor = fresh_linker(options.encoder, saved_scale, **first_settings)
    config, rng, depth = model.config, random.Random(arguments.seed), model.encoder.config.num_hidden_layers
    config.read_layers, config.languages = [max(depth - 2, 1), depth], ["en", "de"] if data.german else ["en"]
    adapter = Adapter(model.to(arguments.device), options.fixed_layers, options.lora_rank, options.lora_scale)
    with arguments.main_process_first(desc="building the data"):
        text = TrainingText(data, arguments.seed)
        first, second = text.for_cutter(), text.for_linker()
    cuts = [cut_example(passage, processor) for passages in first.values() for passage in passages]
    links = [link_example(passage, processor, config, rng) for passages in second.values() for passage in passages]
    cuts, links = ([example for example in examples if 0 < len(example) <= config.window] for examples in (cuts, links))
    words = sorted({link.gold.word for example in links for link in example.links if link.gold.word})
    rhetoric = sorted({name for example in links for name in example.rhetoric.values()})
    collator = partial(collate, config=config, words=words, rhetoric=rhetoric)
    print(f"The first pass has {sum(map(len, cuts)):,} tokens to learn from, and the second {sum(map(len, links)):,}.")

    taken = start_from(options.init_from, model, adapter) if options.init_from else set()
    if "cutter" not in taken:
        _standardize(model.cutter.standardize, model, cuts, [config.cut_layers])
    if "heads" not in taken:
        _standardize(model.heads.standardize, model, links, config.read_layers)
    model.heads.requires_grad_(False)
    first_pass = replace(arguments, output_dir=str(Path(arguments.output_dir, "cutter")), eval_strategy="no")
    groups = [{"params": list(model.cutter.parameters()), "lr": options.cutter_learning_rate}]
    _fit(CutterWithLoss(model), groups, in_batches(cuts, options.batch_tokens, rng), collator, first_pass, dict)

    model.cutter.requires_grad_(False)
    model.heads.requires_grad_(True)
    module = LinkerWithLoss(model, adapter, len(words), len(rhetoric))
    heads = [weight for part in (model.heads, module.words, module.rhetoric) for weight in part.parameters()]
    groups = [
        {"params": adapter.parameters(), "lr": arguments.learning_rate},
        {"params": heads, "lr": options.head_learning_rate},
    ]
    score = partial(_quick_score, model, processor)
    _fit(module, groups, in_batches(links, options.batch_tokens, rng), collator, arguments, score)

    model.heads.pair_signal.bias.data[CONNECTIVE:CONTINUES] += options.pair_signal_bias
    if options.init_from and options.start_share:
        start_from(options.init_from, model, adapter, options.start_share)
    if arguments.process_index == 0:
        save_adapter(model, adapter, processor, arguments.output_dir)
        remove_checkpoints(first_pass.output_dir)
        finish_run(
            arguments,
            model="linker",
            parts=[],
            recipe=asdict(options) | asdict(data),
            sources=data.sources,
            examples={name: len(passages) for name, passages in (first | second).items() if passages},
            results={},
            **({"init_from": read_facts(options.init_from)} if options.init_from else {}),
        )
        print(f"Saved {arguments.output_dir}. Next: python -m training.linker.calibrate {arguments.output_dir}")
