"""The linker's tokenizer, and which of its tokens may open a unit. It knows scripts, and no language's words."""

from pathlib import Path

import regex
from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from .windows_linker import INSIDE_WORD, MAY_CUT, OPENS_WORD

_SPECIAL_TOKENS = {"bos_token": "<s>", "eos_token": "</s>", "pad_token": "<pad>", "mask_token": "<mask>"}
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
# The weights depend on these. The last makes a treebank's text ("ca n't , she said") read like ordinary text.
_REWRITES = {
    rf"(?i:https?://|www\.|pic\.twitter\.com/)[^\s{_UNSPACED}，。！？]+": "http",
    r"(?<!\w)@\w+": "@user",
    r"&(?:amp;)+": "&",
    r"[\s\x1c-\x1f]+": " ",
    r" (?=[,.;:!?%)](?:\s|$)|n['’]t\b|['’](?:s|m|d|re|ve|ll)\b)": "",
}
SPACES = "Ġ▁"  # as byte-level and SentencePiece vocabularies write one
_JOINERS = "'’#@_-/&"
# Vowel signs and other marks belong to their word. Those that only choose how an emoji looks don't.
_IN_WORD = regex.compile(r"(?![\ufe0e\ufe0f\u20e3])[\p{L}\p{N}\p{M}\u200c]")
_UNSPACED_LETTER = regex.compile(rf"(?=\p{{L}})[{_UNSPACED}]")
# Unlike the full stop, the sentence marks of other scripts have no second use.
SENTENCE_END = regex.compile(r"(?![.!?])\p{Sentence_Terminal}[\s\p{Sentence_Terminal}\p{Pe}\p{Pf}]*+")


def fast_tokenizer(backend: Tokenizer) -> PreTrainedTokenizerFast:
    names = ["input_ids", "attention_mask"]
    return PreTrainedTokenizerFast(
        tokenizer_object=backend, split_special_tokens=True, model_input_names=names, **_SPECIAL_TOKENS
    )


def social_tokenizer(encoder_tokenizer: str | Path) -> PreTrainedTokenizerFast:
    """The encoder's tokenizer, made to read all links alike, all mentions alike, and any spacing alike."""
    backend = Tokenizer.from_file(str(encoder_tokenizer))
    steps: list[normalizers.Normalizer] = [
        normalizers.Replace(Regex(pattern), plain) for pattern, plain in _REWRITES.items()
    ]
    if isinstance(backend.pre_tokenizer, pre_tokenizers.ByteLevel):
        steps += [normalizers.Strip(), normalizers.Prepend(" ")]
    else:  # SentencePiece may join a comma to the word after it, where a unit has to be able to start
        steps += [backend.normalizer, normalizers.Strip()]
        comma = pre_tokenizers.Split(Regex(rf"\p{{P}}(?=\p{{Ps}}?[{_UNSPACED}])"), "merged_with_previous")
        backend.pre_tokenizer = pre_tokenizers.Sequence([backend.pre_tokenizer, comma])
    backend.normalizer = normalizers.Sequence(steps)
    return fast_tokenizer(backend)


def _in_word(character: str) -> bool:
    return character.isalnum() or (character > "\u02ff" and _IN_WORD.match(character) is not None)


def token_role(text: str, start: int, end: int) -> int:
    """Whether the token at these characters may open a unit, only a word, or neither."""
    if start >= end:  # a further piece of one character, or of a link
        return INSIDE_WORD
    before, first = text[start - 1] if start else " ", text[start]
    if before.isspace() or (first.isalnum() and not _in_word(before) and before not in _JOINERS):
        return MAY_CUT
    if first > "\u0dff" and _UNSPACED_LETTER.match(first):
        return MAY_CUT
    return INSIDE_WORD if _in_word(first) or first in _JOINERS else OPENS_WORD


def vocabulary_roles(tokenizer: PreTrainedTokenizerFast) -> list[int]:
    """Each token's role as far as the token alone tells it, for callers who give the model nothing but ids."""
    backend = tokenizer.backend_tokenizer
    ids = range(backend.get_vocab_size())
    pieces = backend.decode_batch([[token] for token in ids])
    spaced = (backend.id_to_token(token)[0] in SPACES for token in ids)
    return [
        MAY_CUT if s else token_role(f"a{piece}", 1, len(piece) + 1) for piece, s in zip(pieces, spaced, strict=True)
    ]
