"""Tells texts in other languages from English ones, with Chromium's CLD2."""

import pycld2
import regex

FOREIGN = "not English"  # how the error of a row that was skipped for its language begins
LEAST_BYTES = 16  # of words. A shorter text gets the benefit of the doubt
MOST_ENGLISH = 30  # percent. A text with more English than this is worth parsing
_SAMPLE = 1000  # characters from each of the start, the middle and the end of a long text
# Links, mentions and hashtags say little of the language, and CLD2 refuses control characters.
_NOT_WORDS = regex.compile(r"(?:https?://\S+|www\.\S+|[@#]\w+|&\w+;|[^\pL\pM'’])+")
_UNKNOWN = "un"


def foreign_language(text: str) -> str | None:
    """The name of the text's language if it is clearly not English, and otherwise None."""
    if len(text) > 3 * _SAMPLE:
        text = f"{text[:_SAMPLE]} {text[len(text) // 2 :][:_SAMPLE]} {text[-_SAMPLE:]}"
    words = _NOT_WORDS.sub(" ", text).strip().encode()
    if len(words) < LEAST_BYTES:
        return None
    reliable, _, found = pycld2.detect(words, isPlainText=True)
    name, code = found[0][:2]
    english = sum(percent for _, code, percent, _ in found if code == "en")
    if not reliable or code in ("en", _UNKNOWN) or code.startswith("xx") or english > MOST_ENGLISH:
        return None
    return name.removesuffix("T" if code == "zh-Hant" else "").replace("_", " ").title()
