"""Runs rows of the DiscRE tables, and stores each in model_cards/results/ as soon as it is done.

python -m training.experiments.tables [TABLE ...] [--rows 'default*' ...] [--checkpoint NAME=FOLDER]
"""

import argparse
import re
import tempfile
import time
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from modeling_discre import DEFAULT_CHECKPOINT, DiscREProcessor, load_parser
from modeling_discre.data import load_dataset
from modeling_discre.runs.job import checkpoint_fingerprint
from training.shared.commands import run_command
from training.shared.tasks import LABELLED_TEXTS, Task, relation_task, text_task, tweet_task

from . import features, parsers, probes
from .layout import ENCODERS, FINETUNED, NAMES, TABLES
from .results import RESULTS, Row, store_row

CHECKPOINTS = {"paper": "runs/discre_paper", "default": DEFAULT_CHECKPOINT}
PROBES: dict[str, Callable[..., Row]] = {
    "gdtb_probes": probes.relation_probe,
    "pdtb_probes": probes.relation_probe,
    "tweet_probes": probes.tweet_probe,
    "causal_explanations": partial(probes.binary_probe, keywords="Contingency", ranked=False),
    "counterfactuals": partial(probes.binary_probe, keywords="Contingency", ranked=True),
    "dissonance": partial(probes.binary_probe, keywords="Comparison", ranked=True),
}


class Runner:
    """Works out single rows, and keeps the data and vectors that rows share."""

    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.checkpoints, self.encoders = CHECKPOINTS | dict(options.checkpoint), ENCODERS | dict(options.encoder)
        self.task, self.vectors, self.son = cache(self._task), lru_cache(1)(self._vectors), lru_cache(1)(self._son)

    def _task(self, table: str, level: int = 1) -> Task:
        if table in LABELLED_TEXTS:
            return text_task(table)
        if table == "tweet_probes":
            return tweet_task()
        dataset = (
            load_dataset("pdtb", "discre", data=self.options.pdtb) if table == "pdtb_probes" else load_dataset("gdtb")
        )
        return relation_task(
            {name: rows for name, rows in dataset.items() if table == "gdtb" or name != "gentle"}, level
        )

    def _vectors(self, folder: str, table: str) -> features.Blocks:
        return features.checkpoint_vectors(folder, self.task(table).inputs, self.options.device)

    def _son(self, folder: str, table: str) -> features.Blocks:
        return features.son_features(folder, self.task(table).inputs)

    def _folder(self, name: str, variant: str) -> str:
        if variant != "untrained":
            return self.checkpoints[name]
        if not (self.scratch / name).exists():
            features.save_untrained(self.checkpoints[name], self.scratch / name)
        return str(self.scratch / name)

    def _blocks(self, table: str, name: str, variant: str) -> features.Blocks | str:
        if name in self.checkpoints:
            folder = self._folder(name, variant)
            vectors = [] if variant == "son" else self.vectors(folder, table)
            return vectors + (self.son(folder, table) if variant in ("son", "all") else [])
        if name in self.encoders:
            return features.frozen_encoder(self.encoders[name], self.task(table).inputs)
        kinds = {"length": features.length, "ngrams": features.ngrams}
        return kinds[name](self.task(table).inputs) if name in kinds else name

    def _parsed(self, table: str, name: str, variant: str) -> Row:
        split = "gentle" if table == "gentle" else "validation" if self.options.dev else "test"
        parser: Any = None
        if name in self.checkpoints:
            parser = load_parser(self._folder(name, variant), self.options.device)
            if variant == "rules":
                parser.processor = DiscREProcessor.from_pretrained(self.checkpoints[name], segmenter="rules")
        if table == "tagger":
            return parsers.tagged_tweets(parser.processor, split)
        if table == "tweets":
            task = self.task("tweet_probes")
            tweets = task.take(task.splits[split])
            return parsers.parsed_tweets(parser, tweets) if parser else parsers.baseline_tweets(name, tweets)
        if parser:
            return parsers.parsed_relations(parser, self.task("gdtb", 1), load_dataset("gdtb", "documents"), split)
        return parsers.baseline_relations(name, [self.task("gdtb", level) for level in (1, 2)], split)

    def row(self, table: str, row: str) -> Row:
        name, _, variant = row.partition(".")
        origin = {"encoder": Path(self.encoders[name]).name} if name in self.encoders else {}
        if name in self.checkpoints:
            origin = {"fingerprint": checkpoint_fingerprint(self.checkpoints[name])}
        if table not in PROBES:
            return origin | self._parsed(table, name, variant)
        return origin | PROBES[table](self.task(table), self._blocks(table, name, variant), self.options.dev)

    def plan(self) -> list[tuple[str, str]]:
        """Without --rows, the checkpoints and encoders that were named; without any of those, every row."""
        options = self.options
        named = [pattern for name, _ in options.checkpoint + options.encoder for pattern in (name, f"{name}.*")]
        patterns = options.rows or named or ["*"]
        skipped = {"pdtb_probes": not options.pdtb, "gentle": options.dev}
        plan = [
            (table, row)
            for table in options.tables or TABLES
            for row in dict.fromkeys([*TABLES[table].rows(tuple(self.checkpoints)), *self.encoders])
            if not skipped.get(table) and row != FINETUNED and (table in PROBES or row not in self.encoders)
            if any(fnmatchcase(row, pattern) for pattern in patterns)
        ]
        if not plan:
            rows = ", ".join(name for name in NAMES if name != FINETUNED)
            raise ValueError(f"There is no such row to run. The rows are {rows}; PDTB's need --pdtb FOLDER.")
        for name in {row.partition(".")[0] for _, row in plan} & set(self.checkpoints):
            try:
                load_parser(Path(self.checkpoints[name]) if name == "paper" else self.checkpoints[name])
            except OSError as error:
                raise OSError(f"{error}\nGive --checkpoint {name}=FOLDER, or choose other --rows.") from None
        return plan


def named_location(argument: str) -> tuple[str, str]:
    found = re.fullmatch(r"([\w-]+)=(.+)", argument)
    if not found or found[1] in set(NAMES) - set(CHECKPOINTS):
        raise argparse.ArgumentTypeError("give NAME=LOCATION, where NAME is of letters and digits and no baseline's")
    return found[1], found[2]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"by default all: {', '.join(TABLES)}")
    parser.add_argument("--rows", nargs="+", help="names or patterns, such as ngrams or 'default*'")
    named: dict[str, Any] = {"type": named_location, "action": "append", "default": []}
    parser.add_argument("--checkpoint", **named, metavar="NAME=FOLDER", help="paper, default, or a new name")
    parser.add_argument("--encoder", **named, metavar="NAME=ID", help="one more frozen Hub encoder")
    parser.add_argument("--pdtb", metavar="FOLDER", help="your copy of PDTB, for the table pdtb_probes")
    parser.add_argument("--device")
    parser.add_argument("--dev", action="store_true", help="score dev rows instead, and only print the scores")
    parser.add_argument("--results", type=Path, default=RESULTS, metavar="FOLDER")
    options = parser.parse_args(argv)
    if unknown := [table for table in options.tables if table not in TABLES]:
        parser.error(f"there is no table {unknown[0]}. Choose from: {', '.join(TABLES)}")

    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(options, Path(scratch))
        for table, name in runner.plan():
            began = time.process_time()
            row = runner.row(table, name)
            if not options.dev:
                store_row(table, name, row, options.results)
            shown = [
                f"{key} {row['measures'][key]['value']:.3f}" for key in TABLES[table].columns if key in row["measures"]
            ]
            print(f"{table}, {name} ({time.process_time() - began:.0f} s): {', '.join(shown)}", flush=True)


if __name__ == "__main__":
    run_command(main)
