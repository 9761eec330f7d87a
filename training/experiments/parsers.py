"""The tables of what a checkpoint itself predicts, with no classifier fitted over it. Each function gives one row."""

from collections.abc import Mapping, Sequence
from typing import Any

from modeling_discre.evaluation import connective_counts, connectives_found, match_counts
from training.shared.measures import Measure, classes_found, measure, pooled_f1, relation_measures, tweet_measures
from training.shared.tasks import Task
from training.tagger.data import ark_tweets
from training.tagger.scoring import pos_scores

from .features import ngrams
from .lookups import keywords_found
from .probes import predicted_senses
from .results import Row


def _document_connectives(parser: Any, documents: Any, relations: Sequence[Mapping[str, Any]]) -> Measure:
    """F1 of exact spans in whole documents. A connective in two parts, as "if ... then", counts by its first."""
    gold: dict[str, set[tuple[int, ...]]] = {name: set() for name in documents["document"]}
    for row in relations:
        if row["relation_type"] == "Explicit" and row["connective_spans"]:
            gold[row["document"]].add(tuple(row["connective_spans"][0]))
    found = [
        {(r["connective"]["start"], r["connective"]["end"]) for r in record["relations"] if r["connective"]}
        for record in parser(list(documents["text"]))
    ]
    return pooled_f1(match_counts(found, gold.values()))


def parsed_relations(parser: Any, task: Task, documents: Mapping[str, Any], split: str) -> Row:
    relations = task.take(task.splits[split])
    records = parser([task.inputs[row] for row in task.splits[split]])
    found = [record["relations"][0] for record in records]
    measures = relation_measures(relations, [r["sense"] for r in found], [r["classes"] for r in found])
    gold = (
        [row["connective"].lower()] if row["connective"] and row["relation_type"] == "Explicit" else []
        for row in relations
    )
    connectives = ([name.lower() for name in connectives_found(record)] for record in records)
    measures["pair_connective_f1"] = pooled_f1(match_counts(connectives, gold))
    measures["document_connective_f1"] = _document_connectives(parser, documents[split], relations)
    return {"rows": len(relations), "measures": measures}


def baseline_relations(name: str, levels: Sequence[Task], split: str) -> Row:
    """majority, lookup or ngrams, with a predictor of its own for each level."""
    measures = []
    for level, task in enumerate(levels, 1):
        rows = task.splits[split]
        senses, _ = predicted_senses(task, ngrams(task.inputs) if name == "ngrams" else name, rows, level)
        measures.append(relation_measures(task.take(rows), senses))
    return {"rows": len(levels[0].splits[split]), "measures": {**measures[0], "level2": measures[1]["level2"]}}


def parsed_tweets(parser: Any, tweets: Sequence[Mapping[str, Any]]) -> Row:
    records, gold = parser([tweet["text"] for tweet in tweets]), [tweet["classes"] for tweet in tweets]
    measures = tweet_measures([classes_found(record) for record in records], gold)
    measures["explicit_macro_f1"] = tweet_measures([classes_found(r, True) for r in records], gold)["macro_f1"]
    measures["connective_f1"] = pooled_f1(connective_counts(map(connectives_found, records), tweets))
    return {"rows": len(tweets), "measures": measures}


def baseline_tweets(name: str, tweets: Sequence[Mapping[str, Any]]) -> Row:
    """majority or lookup."""
    found = [keywords_found(tweet["text"]) if name == "lookup" else [] for tweet in tweets]
    measures = tweet_measures([{label for _, label in row} for row in found], [tweet["classes"] for tweet in tweets])
    if name == "lookup":
        measures["explicit_macro_f1"] = measures["macro_f1"]
        measures["connective_f1"] = pooled_f1(connective_counts(([word for word, _ in row] for row in found), tweets))
    return {"rows": len(tweets), "measures": measures}


def tagged_tweets(processor: Any, split: str) -> Row:
    tweets = ark_tweets(split)
    return {"rows": len(tweets), "measures": {name: measure(v) for name, v in pos_scores(processor, tweets).items()}}
