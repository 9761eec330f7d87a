"""Targets for unlabelled posts that come from other models: teachers' senses, and a sentence encoder's vectors."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from sklearn.decomposition import PCA
from tqdm.auto import tqdm

from modeling_discre import load_parser
from modeling_discre.models.modeling_discre import IGNORE
from modeling_discre.models.vocabulary import FREQUENT_WORDS, SPECIAL_WORDS

from .discre_data import Example
from .encoder_features import encoder_features

SENTENCE_SIZE, WORDING_SIZE = 128, 1024
_FUNCTION_WORDS, _COMMON_WORDS = 200, 500  # ranks in the vocabulary
_SAMPLE = 40_000  # the first posts fix the targets' axes, so that a later stage with fewer posts has the same ones
_BATCH = 128


def label_by_teachers(examples: Sequence[Example], teachers: Sequence[str], levels: list[list[str]]) -> None:
    """Replaces each pair's targets by the teachers' mean probabilities."""
    paired = sorted((example for example in examples if example.document.pairs), key=len)
    for example in paired:
        example.labels, example.related = np.zeros_like(example.labels), np.zeros_like(example.related)
    for name in teachers:
        teacher = load_parser(name, "cuda" if torch.cuda.is_available() else "cpu")
        if teacher.model.config.levels != levels or not teacher.model.config.detect_relations:
            raise ValueError(f"The teacher {name} needs the student's hierarchy, and detect_relations.")
        if not np.array_equal(
            teacher.processor.vocabulary.encode(paired[-1].document.words.words), paired[-1].document.ids
        ):
            raise ValueError(f"The teacher {name} has another vocabulary. Train both with the same --processor.")
        for start in tqdm(range(0, len(paired), _BATCH), desc=f"labelling by {name}", unit="batch"):
            batch = paired[start : start + _BATCH]
            prediction = teacher.run_single([example.document for example in batch], {}, {}, {})
            senses, related = torch.cat(prediction.probabilities, -1).numpy(), prediction.related.numpy()
            for row, example in enumerate(batch):
                example.labels += senses[row, : len(example.labels)] / len(teachers)
                example.related += related[row, : len(example.labels)] / len(teachers)
    parents = [[sense for sense in levels[1] if f"{leaf}.".startswith(f"{sense}.")][0] for leaf in levels[2]]
    has_subtype = [len(levels[0]) + levels[1].index(sense) for sense in set(parents)]
    for example in paired:
        # A level counts as far as it applies: no sense without a relation, no Subtype under a Type without any.
        example.labels[:, -len(levels[2]) :] *= example.labels[:, sorted(has_subtype)].sum(-1, keepdims=True)
        example.labels *= example.related[:, None]
        example.labels[example.related < 0.1] = IGNORE


def _sentence_targets(examples: Sequence[Example], encoder: str) -> np.ndarray:
    vectors = encoder_features(encoder, [example.document.text for example in examples])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    reduced = np.zeros((len(vectors), SENTENCE_SIZE), np.float32)
    size = min(SENTENCE_SIZE, *vectors.shape)
    reduced[:, :size] = PCA(size, random_state=0).fit(vectors[:_SAMPLE]).transform(vectors)
    return reduced


def _phrases(example: Example) -> set[tuple[int, ...]]:
    """A post's frequent words, and its runs of two or three function words, such as "would have been"."""
    ids = [word if word >= len(SPECIAL_WORDS) else FREQUENT_WORDS for word in example.document.ids[:, 0].tolist()]
    ids = [
        i if word[-1].isalpha() else FREQUENT_WORDS for i, word in zip(ids, example.document.words.words, strict=True)
    ]
    runs = (tuple(ids[start : start + size]) for size in (2, 3) for start in range(len(ids) - size + 1))
    return {(word,) for word in ids if word < _COMMON_WORDS} | {run for run in runs if max(run) < _FUNCTION_WORDS}


def _wording_targets(examples: Sequence[Example]) -> np.ndarray:
    """Which of the most frequent phrases each post has. Rarer ones weigh more."""
    bags = [_phrases(example) for example in examples]
    counts = Counter(item for bag in bags[:_SAMPLE] for item in sorted(bag))
    columns = {item: column for column, (item, _) in enumerate(counts.most_common(WORDING_SIZE))}
    present = np.zeros((len(bags), WORDING_SIZE), np.float32)
    for row, bag in enumerate(bags):
        present[row, [columns[item] for item in bag if item in columns]] = 1
    shares = present[:_SAMPLE].mean(0)
    present -= shares
    present /= np.maximum(shares, 1e-9) ** 0.4
    return present


def add_meanings(examples: Sequence[Example], encoder: str | None, weight: float, wording_weight: float) -> None:
    """Gives each post a vector to predict. Each part is scaled so that guessing its mean costs its weight."""
    parts = [(_sentence_targets(examples, encoder), weight)] if encoder else []
    parts += [(_wording_targets(examples), wording_weight)] if wording_weight else []
    scaled = [(part * (share / np.square(part).sum(1).mean()) ** 0.5).astype(np.float16) for part, share in parts]
    for example, meaning in zip(examples, np.hstack(scaled), strict=True):
        example.meaning = meaning
