"""Fits a linker's or a student's temperature, class bias and cut threshold on the dev sets, and records its dev scores.

python -m training.linker.calibrate runs/accurate
"""

import argparse
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from transformers import AutoConfig

from dataset_scripts import load_dataset
from modeling_discre import LinkerConfig, StudentConfig, load_parser
from modeling_discre.cascade import doubts
from modeling_discre.evaluation import score_documents, score_end_to_end
from modeling_discre.evaluation.scores import Row
from modeling_discre.metrics import calibration_error
from modeling_discre.models.shared.records import Record
from modeling_discre.train.facts import read_facts, write_facts
from training.shared.cause_scores import cause_scores
from training.shared.commands import run_command
from training.shared.measures import relation_measures

from .dev import Reading, class_hits, dev_relations, read_pairs, tweet_f1

_FITTED = ("cut_threshold", "temperature", "implicit_bias", "doubt_limits")
_CAUSAL = ("passages", "written")
_READ_TWICE = 0.24  # of all characters, which with the first reading makes a quarter of the careful model's cost


class DevSets:
    """GDTB as given pairs and as raw documents, DiscoGeM's pairs, the model-labelled tweets, and other languages."""

    def __init__(self, parser: Any) -> None:
        both = parser.model, parser.processor
        self.foreign = () if getattr(parser.model.config, "languages", ["en"]) == ["en"] else ("pcc", "luna", "crpc")
        self.relations = {name: dev_relations(name) for name in ("gdtb", "discogem", *self.foreign)}
        self.pairs = {name: read_pairs(*both, rows) for name, rows in self.relations.items()}
        self.documents, self.gold = load_dataset("gdtb", "documents")["validation"], load_dataset("gdtb")["validation"]
        self.tweets = load_dataset("twitter_relations", "model_labelled")["validation"]
        self.read_documents, self.read_tweets = (Reading(*both, list(s["text"])) for s in (self.documents, self.tweets))
        self.causal = {name: load_dataset("causal_passages", name)["validation"].to_list() for name in _CAUSAL}
        self.read_causal = {name: Reading(*both, [row["text"] for row in rows]) for name, rows in self.causal.items()}

    def cause_scores(self) -> dict[str, float]:
        scores = {name: cause_scores(rows, self.read_causal[name].records()) for name, rows in self.causal.items()}
        return {f"{name}_{measure}": value for name, own in scores.items() for measure, value in own.items()}

    def confidence(self) -> tuple[np.ndarray, np.ndarray]:
        """On GDTB's pairs: each score, and whether its class is right."""
        records = self.pairs["gdtb"].records()
        scores = np.array([record["relations"][0]["score"] for record in records]).clip(1e-4, 1 - 1e-4)
        return scores, np.array(class_hits(records, self.relations["gdtb"]))

    def likelihood(self) -> float:
        scores, right = self.confidence()
        return float(np.log(np.where(right, scores, 1 - scores)).mean())

    def pair_scores(self) -> dict[str, float]:
        def measures(name: str) -> dict[str, float]:
            records: list[Record] = self.pairs[name].records()
            found = relation_measures(self.relations[name], [record["relations"][0]["sense"] for record in records])
            return {key: entry["value"] for key, entry in found.items()}

        gdtb, discogem = measures("gdtb"), measures("discogem")
        return {
            **{name: gdtb[name] for name in ("level1", "level2", "explicit", "implicit")},
            "discogem": discogem["level1"],
            "discogem_macro_f1": discogem["macro_f1"],
            **{name: measures(name)["level1"] for name in self.foreign},
        }

    def raw_scores(self) -> dict[str, float]:
        records = dict(zip(self.documents["document"], self.read_documents.records(), strict=True))
        found = score_documents(records, self.gold)
        return {
            "documents_explicit": found["explicit"]["f1"],
            **{f"documents_implicit_{name}": found["implicit"][name] for name in ("precision", "recall")},
            "tweets": tweet_f1(self.read_tweets.records(), list(self.tweets["classes"])),
        }

    def score(self) -> dict[str, float]:
        scores, right = self.confidence()
        error = calibration_error(scores.tolist(), right.tolist())
        return self.pair_scores() | self.raw_scores() | self.cause_scores() | {"calibration_error": error}


def _doubt_limit(reading: Reading) -> float:
    sizes: list[int] = []
    found: list[float] = []
    for _, documents, prediction in reading.predictions():
        sizes += [len(document.text) for document in documents]
        found += doubts([document.text for document in documents], prediction)
    return float(np.quantile(np.array(found), 1 - _READ_TWICE, weights=np.array(sizes), method="inverted_cdf"))


def _choose(config: LinkerConfig | StudentConfig, name: str, values: Iterable[Any], gain: Callable[[], float]) -> None:
    values, gains = list(values), []
    for value in values:
        setattr(config, name, value)
        gains.append(gain())
    smooth = np.convolve(np.pad(gains, 1, "edge"), np.ones(3), "valid")  # the sets are small, and F1 is jagged
    setattr(config, name, values[smooth.argmax()])


def fit_cuts(parser: Any, texts: Mapping[str, str], relations: Sequence[Row]) -> None:
    """A student's arguments are whole units, so a missed cut costs it more than a needless one.

    Two F1s count: that of head units goes on rising as the units shrink, and that of exact spans hardly moves.
    """

    def both() -> float:
        scores = score_end_to_end(parser, texts, relations)
        return scores["all"]["f1"] + scores["exact_span"]["all"]["f1"]

    _choose(parser.model.config, "cut_threshold", (step / 20 for step in range(2, 13)), both)


def calibrate(config: LinkerConfig | StudentConfig, dev: DevSets) -> None:
    """Two numbers are fitted. The bias is one figure, added to the two classes that are rare without a connective."""

    def implicit_senses() -> float:
        scores = dev.pair_scores()
        return mean(scores[name] for name in ("implicit", "discogem", "discogem_macro_f1", *dev.foreign))

    _choose(config, "temperature", (step / 10 for step in range(8, 21)), dev.likelihood)
    biases = (dict.fromkeys(("Comparison", "Temporal"), step / 4) for step in range(-2, 6))
    _choose(config, "implicit_bias", biases, implicit_senses)
    if isinstance(config, StudentConfig):
        config.doubt_limits = {"pair": _doubt_limit(dev.pairs["gdtb"]), "text": _doubt_limit(dev.read_tweets)}


def main(argv: Sequence[str] | None = None) -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("checkpoint", type=Path)
    arguments.add_argument("--device")
    arguments.add_argument("--dtype", default="auto")
    options = arguments.parse_args(argv)
    parser = load_parser(options.checkpoint, options.device, options.dtype)
    if isinstance(parser.model.config, StudentConfig):  # a linker's second pass confirms its own cuts
        documents, relations = (load_dataset("gdtb", name)["validation"] for name in ("documents", "relations"))
        fit_cuts(parser, dict(zip(documents["document"], documents["text"], strict=True)), list(relations))
    dev = DevSets(parser)
    calibrate(parser.model.config, dev)
    fitted = {name: getattr(parser.model.config, name) for name in _FITTED if hasattr(parser.model.config, name)}
    AutoConfig.from_pretrained(options.checkpoint, **fitted).save_pretrained(options.checkpoint)
    facts, scores = read_facts(options.checkpoint), dev.score()
    write_facts(options.checkpoint, **facts | {"results": {"validation": scores}})
    print(fitted, scores, sep="\n")


if __name__ == "__main__":
    run_command(main)
