"""Model cards, written from a run's recorded facts and the stored results."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from huggingface_hub import EvalResult, ModelCard, ModelCardData

from dataset_scripts.sources import SOURCES
from modeling_discre.runs.job import checkpoint_fingerprint

from .experiments import rendering
from .experiments.layout import TABLES, row_title
from .experiments.measures import measure
from .experiments.results import RESULTS, ROOT, Measures, read_results, read_rows
from .experiments.satoke_docs import render_tables
from .provenance import licence, sources_of
from .runs import read_facts

CARD = "README.md"
TEMPLATE = ROOT / "model_cards" / "template.md"
_MARK = "<!-- Generated from training_facts.json. Delete this line to keep your own changes. -->"
_PRETRAINED_PARTS = ("model", "encoder", "word_vectors", "meaning_encoder", "teacher_encoder")
_CARD_TABLES = ("gdtb", "gentle", "tweets", "causal_explanations", "counterfactuals", "dissonance")
_SPLITS = {"validation": "Dev", "test": "Test", "gentle": "GENTLE"}

Facts = dict[str, Any]


def is_generated(card: Path) -> bool:
    """Whether a card may be written there without losing someone's words."""
    return not card.is_file() or _MARK in card.read_text(encoding="utf-8")


def facts_of(folder: Path) -> Facts:
    """A folder's record, with what its files add: the kind of model and its fingerprint."""
    path = folder / "config.json"
    config: dict[str, Any] = json.loads(path.read_bytes()) if path.is_file() else {"model_type": "tagger"}
    head = any(name.endswith("ForSequenceClassification") for name in config.get("architectures") or ())
    kind = "classifier" if head and config["model_type"] != "satoke" else config["model_type"]
    return {
        **read_facts(folder),
        "model": kind,
        "model_type": config["model_type"],
        "labels": list(config.get("id2label", {}).values()) if head else [],
        "sources": sorted(sources_of(folder)),
        "fingerprint": checkpoint_fingerprint(folder),
    }


def _measures(scores: Mapping[str, Any]) -> Measures:
    """A trainer's scores of one split, whether it records bare numbers or measures."""
    found = {name: value for name, value in scores.items() if isinstance(value, dict) and "value" in value}
    for name, value in scores.items():
        if isinstance(value, float) and name != "score":
            found[name] = measure(value, scores.get(f"{name}_interval"))
    return found


def _own_results(facts: Facts) -> dict[str, Measures]:
    return {_SPLITS.get(split, split): _measures(scores) for split, scores in facts.get("results", {}).items()}


def _rows_of(facts: Facts, results: Path) -> dict[str, str]:
    """For each table that has scored these very weights, their row in it."""
    return {
        table: name
        for table in _CARD_TABLES
        for name, row in read_rows(table, results).items()
        if "." not in name and row.get("fingerprint", "") == facts.get("fingerprint")
    }


def _comparisons(facts: Facts, results: Path) -> dict[str, str]:
    """The tables that show this model beside its baselines, by their titles."""
    rows = _rows_of(facts, results)
    if facts["model"] == "satoke" and facts.get("recipe", {}).get("corpus") == "gdtb":
        stored = read_results("satoke", results)
        table = render_tables(stored).get("table 3") if stored else None
        return {"Implicit relations of GDTB, level 1: this recipe beside its baselines (%)": table} if table else {}
    data = facts.get("recipe", {}).get("data")
    tables = list(rows) or [data] * (data in _CARD_TABLES)
    return {
        TABLES[table].title + (f': this model is "{row_title(rows[table])}"' if rows else ""): rendering.table(
            table, results, checkpoint=rows.get(table, "")
        )
        for table in tables
    }


def _model_index(facts: Facts, results: Path) -> list[EvalResult]:
    scored = [
        (table, TABLES[table].title, "test", name, found["value"])
        for table, row in _rows_of(facts, results).items()
        for name, found in read_rows(table, results)[row]["measures"].items()
        if name in TABLES[table].columns
    ]
    recipe = facts.get("recipe", {})
    data = str(recipe.get("data") or recipe.get("corpus") or "training-mixture")
    scored += [
        (data, f"{data}, {split}", split, name, found["value"])
        for split, scores in facts.get("results", {}).items()
        for name, found in _measures(scores).items()
    ]
    task = "token-classification" if facts["model"] == "tagger" else "text-classification"
    return [
        EvalResult(task, dataset, title, name, round(value, 3), dataset_split=split)
        for dataset, title, split, name, value in scored
    ]


def _pretrained_parts(facts: Facts) -> dict[str, str]:
    """Those of this run, and of the runs that it went on from."""
    recipe = facts.get("recipe", {})
    own = {name: recipe[name] for name in _PRETRAINED_PARTS if recipe.get(name)}
    return own | (_pretrained_parts(facts["init_from"]) if facts.get("init_from") else {})


def render_card(facts: Facts, location: str, results: Path = RESULTS) -> str:
    """`location` is the Hub id or folder that the usage example loads, or `default` for the bundled checkpoint."""
    recipe, sources = facts.get("recipe", {}), facts.get("sources", [])
    terms, own = licence(sources), _own_results(facts)
    parts = _pretrained_parts(facts)
    if facts["model"] == "satoke" and recipe.get("input_vectors") != "encoder":
        parts.pop("encoder", None)
    base = parts.get("model") or parts.get("encoder") or ""
    name = "DiscRE" if location == "default" else Path(location).name
    data = ModelCardData(
        language="en",
        license=terms.name,
        library_name="transformers",
        base_model=base if re.fullmatch(r"\w[\w.-]*/[\w.-]+", base) and not base.startswith("runs/") else None,
        tags=["discourse-relations", facts["model_type"]],
        model_name=name,
        eval_results=_model_index(facts, results) or None,
    )
    measured = list(dict.fromkeys(key for measures in own.values() for key in measures))
    card = ModelCard.from_template(
        data,
        template_path=str(TEMPLATE),
        mark=_MARK,
        name=name,
        facts=facts,
        location=location,
        licence=terms.statement,
        sources=[SOURCES[source] for source in sources if source in SOURCES],
        has_own_data=any(source not in SOURCES for source in sources),
        parts=parts,
        recipe=yaml.safe_dump({key: value for key, value in recipe.items() if value is not None}, sort_keys=False),
        comparisons=_comparisons(facts, results),
        own_results=own
        and rendering.markdown(
            ["", *own], ([f"`{key}`", *(rendering.cell(own[split].get(key)) for split in own)] for key in measured)
        ),
    )
    return re.sub(r"\n{3,}", "\n\n", str(card)).strip() + "\n"


def card_for(folder: Path, location: str) -> str:
    return render_card(facts_of(folder), location)
