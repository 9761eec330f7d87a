"""Turns words into ids: the word's own, and three for its spelling, so that no word is wholly unknown."""

import json
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from struct import pack

import numpy as np

from .words import LINK, MENTION, is_emoji, normalize

VOCABULARY_FILE = "vocabulary.json"
PAD, UNKNOWN, EMPTY = "<pad>", "<unk>", "<empty>"
SPECIAL_WORDS = (PAD, UNKNOWN, EMPTY, LINK, MENTION)
UNKNOWN_ID = SPECIAL_WORDS.index(UNKNOWN)

# The spelling table has a row for each of the most frequent words, then hashed rows for affixes and shapes.
FREQUENT_WORDS, HASHED_ROWS = 2560, 3584
SPELLING_ROWS = FREQUENT_WORDS + HASHED_ROWS
_CACHE_LIMIT = 50_000  # words, of some 200 bytes each in every process
_TRIPLE = re.compile(r"(.)\1\1")


def _hashed(feature: str) -> int:
    return FREQUENT_WORDS + zlib.crc32(feature.encode("utf-8", "surrogatepass")) % HASHED_ROWS


def _shape(word: str, form: str) -> str:
    if form in (LINK, MENTION, EMPTY):
        return form
    if is_emoji(word):
        return "emoji"
    if not any(map(str.isalnum, form)):
        return "punctuation"
    shape = ""
    for c in word.replace("’", "'").replace(" ", ""):
        kind = "X" if c.isupper() else "x" if c.isalpha() else "0" if c.isdigit() else c
        if shape[-2:] != kind + kind:
            shape += kind
            if len(shape) == 3:
                break
    return shape


def _plainer_forms(form: str) -> Iterator[str]:
    """The form without its hash sign and its accents, then without its stretched letters ("#sooo" is "so")."""
    form = form.lstrip("#")
    if not form.isascii():
        form = "".join(c for c in unicodedata.normalize("NFKD", form) if not unicodedata.combining(c)).lower()
    yield form
    if _TRIPLE.search(form):
        yield _TRIPLE.sub(r"\1\1", form)
        yield _TRIPLE.sub(r"\1", form)


class _Rows(dict[str, bytes]):
    """The packed ids of each word met so far."""

    def __init__(self, ids: dict[str, int]) -> None:
        self.ids = ids

    def __missing__(self, word: str) -> bytes:
        if len(self) >= _CACHE_LIMIT:
            self.clear()
        form = normalize(word)
        known = self.ids.get(form) or next(filter(None, map(self.ids.get, _plainer_forms(form))), UNKNOWN_ID)
        first = known if UNKNOWN_ID < known < FREQUENT_WORDS else _hashed("<" + form.lstrip("#")[:3])
        self[word] = row = pack("4i", known, first, _hashed(form[-3:] + ">"), _hashed(_shape(word, form)))
        return row


class Vocabulary:
    """Normalised words, most frequent first, after the special ones."""

    bos_token_id = eos_token_id = pad_token_id = None  # `Trainer` reads these from a processor's tokenizer

    def __init__(self, words: Iterable[str]) -> None:
        self.words = list(dict.fromkeys([*SPECIAL_WORDS, *words]))
        self._rows = _Rows({word: index for index, word in enumerate(self.words)})

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(self.words, separators=(",", ":")), "ascii")

    @classmethod
    def load(cls, path: Path) -> "Vocabulary":
        return cls(json.loads(path.read_bytes()))

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, words: Sequence[str]) -> np.ndarray:
        """[words, 4]: the word id, then the spelling ids (frequent word or prefix, suffix, shape)."""
        return np.frombuffer(b"".join(map(self._rows.__getitem__, words)), np.int32).reshape(-1, 4)
