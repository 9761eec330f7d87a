"""Vectors of what phrases mean, from the sentence encoder that the default model holds."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer

from .models.shared.batching import in_threads
from .models.shared.sentence_encoder import MINILM_SHAPE, SentenceEncoder
from .registration import PRETRAINED

FOLDER, ENCODER_FILE, TOKENIZER_FILE = PRETRAINED / "fast", "encoder.safetensors", "encoder_tokenizer.json"
PREFIX = "judge.encoder."  # of its weights' names
_AT_A_TIME = 1024


@cache
def bundled_encoder() -> tuple[SentenceEncoder, Tokenizer]:
    encoder = SentenceEncoder(**MINILM_SHAPE)
    encoder.load_state_dict({name.removeprefix(PREFIX): w for name, w in load_file(FOLDER / ENCODER_FILE).items()})
    return encoder.requires_grad_(False), Tokenizer.from_file(str(FOLDER / TOKENIZER_FILE))


def _vectors(phrases: Sequence[str]) -> np.ndarray:
    encoder, tokenizer = bundled_encoder()
    whole = [phrase.encode(errors="replace").decode() for phrase in phrases]  # the tokenizer refuses a lone surrogate
    rows = [encoding.ids for encoding in tokenizer.encode_batch_fast(whole)]
    lengths = np.array(list(map(len, rows)))
    ids = np.zeros((len(rows), lengths.max()), np.int64)
    ids[np.arange(lengths.max()) < lengths[:, None]] = np.concatenate(rows)
    means = encoder(torch.from_numpy(ids), [len(encoder.blocks)])[:, 0]
    return torch.nn.functional.normalize(means).numpy()


def phrase_vectors(phrases: Sequence[str]) -> np.ndarray:
    """[phrases, 384], each of length 1, as all-MiniLM-L6-v2 gives them. None depends on the other phrases."""
    vectors = np.empty((len(phrases), bundled_encoder()[0].width), np.float32)
    order = np.argsort(list(map(len, phrases)), kind="stable")
    groups = [order[start : start + _AT_A_TIME] for start in range(0, len(order), _AT_A_TIME)]
    done = in_threads(lambda group: _vectors([phrases[index] for index in group]), groups, torch.get_num_threads())
    for group, rows in zip(groups, done, strict=True):
        vectors[group] = rows
    return vectors
