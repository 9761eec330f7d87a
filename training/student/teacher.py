"""Has a linker read prose and posts, and keeps what it found. A second run goes on where the first stopped.

python -m training.student.teacher runs/teacher.jsonl [--posts 48000]
"""

import argparse
import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from dataset_scripts import load_dataset
from dataset_scripts.causal_passages import labelled_passages
from dataset_scripts.labelled_posts import segmented_posts
from dataset_scripts.passage_texts import GENRES, text_hash
from dataset_scripts.posts import read_posts
from modeling_discre import load_parser
from modeling_discre.models.links.decoding import read_structure
from training.linker.data import held_out_texts
from training.linker.dev import Reading
from training.linker.prose import prose_paragraphs
from training.shared.commands import run_command
from training.shared.controls import is_control

FORMAT_VERSION = 2
_PASSAGE_WORDS = 140  # one of the teacher's windows, so that it reads nothing twice
_SHORTEST_POST = 10  # words; shorter posts seldom have a relation
_AT_A_TIME = 256
_SHORT_GENRES = ("arguments", "dialogues", "wiki", "web")
_UNMODERATED = ("datasets/hate/", "datasets/offensive/")


def _prose() -> Iterator[str]:
    for sentences in prose_paragraphs(held_out_texts()):
        passage: list[str] = []
        for sentence in sentences:
            if passage and len(" ".join([*passage, sentence]).split()) > _PASSAGE_WORDS:
                yield " ".join(passage)
                passage = []
            passage.append(sentence)
        yield " ".join(passage)


def unlabelled_posts() -> list[str]:
    """The posts that have no other labels, in a fixed random order."""
    labelled = {post.text for _, post in segmented_posts()}
    labelled.update(text for rows in load_dataset("causal_passages").values() for text in rows["text"])
    pool = [post.text for post in read_posts() if not post.file.startswith(_UNMODERATED) and not is_control(post)]
    pool = [text for text in pool if text not in labelled and len(text.split()) >= _SHORTEST_POST]
    random.Random(0).shuffle(pool)
    return pool


def _short_texts() -> list[str]:
    """What `causal_passages` left of its other short genres, outside the documents of its dev and test splits."""
    splits, found = {row["sha1"]: row["split"] for row in labelled_passages()}, []
    for genre in _SHORT_GENRES:
        texts = [(document, text, splits.get(text_hash(text))) for document, text in GENRES[genre][1]()]
        held_out = {document for document, _, split in texts if split not in (None, "train")}
        found += [text for document, text, split in texts if split is None and document not in held_out]
    return found


def unlabelled_texts(posts: int) -> list[tuple[str, str]]:
    """Each text after its kind. A larger number of posts only adds to them."""
    kinds = {"prose": _prose(), "post": [*_short_texts(), *unlabelled_posts()[:posts]]}
    return [(kind, text) for kind, texts in kinds.items() for text in texts if len(text.split()) >= _SHORTEST_POST]


def _labels(reading: Reading) -> Iterator[dict[str, Any]]:
    model = reading.model
    for indices, output in reading.outputs:
        senses, found = model.sense_probabilities(output.sense_logits, output.signalled), model.links_of(output)
        classes = model.level_probabilities(found.logits, found.signalled)[0]
        for row, (index, rows) in enumerate(zip(indices, model.link_rows(found, classes, len(indices)), strict=True)):
            document = reading.documents[index]
            structure, kept = read_structure(document, output.unit_starts[row].nonzero()[:, 0].tolist(), rows)
            links = [
                link._asdict()
                | {
                    "kind": rows[number][0],
                    "related": round(float(output.related[row, number]), 3),
                    "senses": senses[row, number].double().round(decimals=3).tolist(),
                }
                for link, number in zip(structure.links, kept, strict=True)
            ]
            yield {"format_version": FORMAT_VERSION, "text": document.text, "units": structure.units, "links": links}


def read_labels(path: str | Path) -> list[dict[str, Any]]:
    """A line that an interrupted run left unfinished is passed over."""
    if not Path(path).is_file():
        raise OSError(f"There is no file {path}. Make it with: python -m training.student.teacher {path}")
    with Path(path).open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines if line.endswith("}\n")]
    if any(row["format_version"] != FORMAT_VERSION for row in rows):
        raise ValueError(f"{path} holds the labels of another release's teacher. Delete it, and make them again.")
    return rows


def main(argv: Sequence[str] | None = None) -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("output", type=Path)
    arguments.add_argument("--model", default="accurate")
    arguments.add_argument("--posts", type=int, default=48_000)
    arguments.add_argument("--device")
    arguments.add_argument("--dtype", default="auto")
    options = arguments.parse_args(argv)
    parser = load_parser(options.model, options.device, options.dtype)
    earlier = read_labels(options.output) if options.output.exists() else []
    done = {row["text"] for row in earlier}
    kinds = {text: kind for kind, text in unlabelled_texts(options.posts) if text not in done}
    texts = list(kinds)
    options.output.parent.mkdir(parents=True, exist_ok=True)
    with options.output.open("w", encoding="utf-8") as file, torch.inference_mode():
        file.writelines(json.dumps(row) + "\n" for row in earlier)
        for start in tqdm(range(0, len(texts), _AT_A_TIME), desc="Labelling", unit_scale=_AT_A_TIME, unit="text"):
            file.flush()
            rows = _labels(Reading(parser.model, parser.processor, texts[start : start + _AT_A_TIME]))
            file.writelines(json.dumps(row | {"kind": kinds[row["text"]]}) + "\n" for row in rows)


if __name__ == "__main__":
    run_command(main)
