"""Gives a trained student its judge, which weighs the places with no signal by their meaning.

accelerate launch -m training.student.judge training/recipes/fast_judge.yaml [--any_field value]
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import nn
from tqdm import trange
from transformers import TrainingArguments, set_seed
from transformers.hf_argparser import HfArg

from modeling_discre import StudentModel, StudentProcessor
from modeling_discre.models.links.roles import MARKER
from modeling_discre.models.links.tags import OUTSIDE
from modeling_discre.models.shared.sentence_encoder import MINILM_SHAPE, UNKNOWN_PIECE
from modeling_discre.models.shared.vocabulary import SPECIAL_WORDS, UNKNOWN_ID
from modeling_discre.models.shared.words import LINK as LINK_WORD
from modeling_discre.models.shared.words import MENTION
from modeling_discre.models.student.judge_student import PAIR_REACH, PIECES, Judge
from modeling_discre.phrases import bundled_encoder
from modeling_discre.train.facts import read_facts
from modeling_discre.train.resuming import train
from training.linker.data import DataArguments, TrainingText
from training.shared import hub
from training.shared.commands import run_command
from training.shared.finishing import finish_run
from training.shared.mixture import Mixture, MixtureTrainer, Part
from training.shared.recipe import parse_recipe

from .examples import LINK, UNKNOWN, Example, Examples
from .losses import sense_losses
from .taught import taught_passages
from .teacher import read_labels

_READ_AS = {LINK_WORD: "http", MENTION: "user"}
_NO_LINK = np.zeros(1, LINK)
_AT_A_TIME = 2000  # places, for the encoder
_LEAST_SPREAD = 0.02  # so that a feature that hardly varies isn't blown up
_BESIDE_A_SIGNAL = 0.15  # the share that is kept of the places whose units a signal already links


@dataclass
class JudgeArguments:
    student: str = HfArg(default="runs/student", help="The folder that training.student saved.")
    labels: str | None = HfArg(default=None, help="What training.student.teacher wrote, to learn from that too.")
    taught: float = HfArg(default=1.0, help="The share that is used of the teacher's places in running text.")
    taught_pairs: float = HfArg(default=0.3, help="The same, as given pairs.")
    batch_places: int = HfArg(default=256, help="The places in one step.")


class Place(NamedTuple):
    words: np.ndarray  # the ids of those that the judge reads
    seam: int
    related: float  # or UNKNOWN
    link: np.ndarray  # one LINK, whose weight is 0 where there is none


def places(example: Example, reach: int, rng: random.Random) -> Iterator[Place]:
    """Where a unit starts with no signal, if anything is known of the relation there."""
    words, links = example.words, example.links
    given, signalled = words["roles"] == MARKER, links[links["signalled"] == 1]
    reach *= PAIR_REACH if given.any() else 1
    for seam in np.flatnonzero(((words["cuts"] == 1) | given) & words["signals"][:, OUTSIDE]).tolist():
        link = links[(links["anchors"] == seam) & (links["signalled"] == 0)][:1]
        extents = signalled["pointers"].reshape(len(signalled), 12)
        linked = ((extents.min(1) < seam) & (seam <= extents.max(1))).any()
        if len(link) or (words["related"][seam] != UNKNOWN and (not linked or rng.random() < _BESIDE_A_SIGNAL)):
            start = max(seam - reach, 0)
            ids = words["ids"][start : seam + reach, 0]
            yield Place(ids, seam - start, float(words["related"][seam]), link if len(link) else _NO_LINK)


def _encoded(judge: Judge, chosen: Sequence[Place]) -> dict[str, torch.Tensor]:
    words, seams, related, links = zip(*chosen, strict=True)
    ends, rows = np.cumsum(list(map(len, words))), np.concatenate(links)
    starts, device = ends - list(map(len, words)), judge.centre.device
    inputs = np.concatenate(words), np.stack([starts, starts + seams, ends], 1)
    return {
        "sides": judge.sides(*(torch.from_numpy(ids).long().to(device) for ids in inputs)).half().cpu(),
        "related": torch.tensor(related),
        **{name: torch.from_numpy(rows[name].astype(np.float32)) for name in ("senses", "weights")},
        **{name: torch.from_numpy(rows[name].copy()) for name in ("soft", "dropped")},
    }


def encoded(judge: Judge, every: Sequence[Place]) -> dict[str, torch.Tensor]:
    """The inputs of `JudgeWithLoss`. The encoder never changes, so it reads each place once for all epochs."""
    parts = [_encoded(judge, every[start : start + _AT_A_TIME]) for start in trange(0, len(every), _AT_A_TIME)]
    return {name: torch.cat([part[name] for part in parts]) for name in parts[0]}


class JudgeWithLoss(nn.Module):
    def __init__(self, judge: Judge, sides: torch.Tensor) -> None:
        super().__init__()
        self.judge, sample = judge, sides[: 10 * _AT_A_TIME].flatten(2).flatten(0, 1).float()
        judge.encoder.requires_grad_(False)
        judge.centre.copy_(sample.mean(0))
        judge.spread.copy_(sample.std(0) + _LEAST_SPREAD)

    def forward(self, sides: torch.Tensor, **gold: torch.Tensor) -> dict[str, torch.Tensor]:
        related, senses, _ = self.judge.opinions(sides.float())
        doubts = nn.functional.binary_cross_entropy_with_logits(related, gold["related"].relu(), reduction="none")
        classes, leaves = sense_losses(senses, gold)
        return {"loss": (doubts * (gold["related"] != UNKNOWN) + 0.8 * classes + 0.5 * leaves).mean()}


def fit(judge: Judge, columns: dict[str, torch.Tensor], size: int, arguments: TrainingArguments) -> None:
    def collate(batches: list[torch.Tensor]) -> dict[str, torch.Tensor]:
        return {name: column[torch.cat(batches)] for name, column in columns.items()}

    dataset = Mixture([Part(torch.arange(len(columns["sides"])).split(size))])
    module = JudgeWithLoss(judge, columns["sides"])
    train(MixtureTrainer(model=module, args=arguments, train_dataset=dataset, data_collator=collate, score=dict))


def word_pieces(words: Sequence[str], tokenizer: Tokenizer) -> torch.Tensor:
    """[words, PIECES]: the first pieces of each of the student's words."""
    table = torch.zeros(len(words), PIECES, dtype=torch.int16)
    readable = ["" if word in SPECIAL_WORDS and word not in _READ_AS else _READ_AS.get(word, word) for word in words]
    for row, encoding in zip(table, tokenizer.encode_batch(readable, add_special_tokens=False), strict=True):
        row[: len(encoding.ids[:PIECES])] = torch.tensor(encoding.ids[:PIECES])
    table[UNKNOWN_ID, 0] = UNKNOWN_PIECE
    return table


def fresh_judge(model: StudentModel, processor: StudentProcessor) -> Judge:
    encoder, tokenizer = bundled_encoder()
    model.config.judge_shape = MINILM_SHAPE
    judge = Judge(model.config)
    judge.encoder.load_state_dict(encoder.state_dict())
    judge.word_pieces.copy_(word_pieces(processor.vocabulary.words, tokenizer))
    return judge


def main(argv: Sequence[str] | None = None) -> None:
    options, data, arguments = parse_recipe(JudgeArguments, DataArguments, TrainingArguments, argv=argv)
    hub.begin(arguments, data.sources, [options.student])
    set_seed(arguments.seed)
    model, processor = StudentModel.from_pretrained(options.student), StudentProcessor.from_pretrained(options.student)
    rng, make = random.Random(arguments.seed), Examples(processor)
    passages = taught_passages(read_labels(options.labels) if options.labels else [], rng)
    for name, drawn in passages.items():
        passages[name] = rng.sample(drawn, round(len(drawn) * getattr(options, name, options.taught)))
    with arguments.main_process_first(desc="building the data"):
        passages |= TrainingText(data, arguments.seed).for_linker()
    found = {
        name: [place for passage in drawn for place in places(make(passage), model.config.judge_reach, rng)]
        for name, drawn in passages.items()
    }
    mixed = list(chain(*found.values()))
    rng.shuffle(mixed)
    print(f"There are {len(mixed):,} places to learn from:", {name: len(own) for name, own in found.items() if own})

    model.judge = fresh_judge(model, processor).to(arguments.device)
    fit(model.judge, encoded(model.judge, mixed), options.batch_places, arguments)
    if arguments.process_index == 0:
        finish_run(
            arguments,
            model="student",
            parts=[model, processor],
            recipe=asdict(options) | asdict(data),
            sources=data.sources,
            examples={name: len(own) for name, own in found.items() if own},
            results={},
            init_from=read_facts(options.student),
        )
        print(f"Saved {arguments.output_dir}. Next: python -m training.linker.calibrate {arguments.output_dir}")


if __name__ == "__main__":
    run_command(main)
