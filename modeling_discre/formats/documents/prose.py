"""Joins the lines of hard-wrapped prose into paragraphs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import median

SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’»)\]_*]*\s*$")
_INSIDE_A_SENTENCE = re.compile(r"[^@#/]*(\w|\w[\"'”’)]?[,;:-]-?)")  # no stop, tag, link or emoji
_NEVER_LAST = {"the", "a", "an", "of", "and", "or", "but", "with", "by", "from", "that", "as", "at", "in", "to", "for"}
_COMPOUND = re.compile(r"\w+(?:-\w+)+")
_SPLIT_WORD = re.compile(r"(?<![\w-])([\w-]*[^\W_])[-\u2010]$")
_KEEP_THEIR_HYPHEN = {"well", "self", "half", "non", "anti", "ill", "twenty", "thirty", "forty", "fifty", "sixty"}
_WIDTHS = range(30, 161)  # that editors, mail programs and pages wrap at


def _usual_width(lines: Sequence[str]) -> int:
    """The length of the long lines, without the odd link that could not be broken."""
    lengths = sorted(len(line.rstrip()) for line in lines if line.strip())
    return lengths[len(lengths) * 4 // 5] if lengths else 0


def _reach(line: str, following: str) -> int:
    """How long the line would be with the next one's first word."""
    return len(line.rstrip()) + 1 + len(following.split(maxsplit=1)[0])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _runs_on(line: str, following: str) -> bool:
    last = line.split()[-1]
    return bool(_INSIDE_A_SENTENCE.fullmatch(last)) and (
        following.lstrip()[0].islower() or last in _NEVER_LAST or last[-1] == ","
    )


def _joins(lines: Sequence[str]) -> list[tuple[str, str]]:
    """The neighbouring lines that have no blank one between them."""
    return [(line, following) for line, following in pairwise(lines) if line.strip() and following.strip()]


def _single_spaced(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The lines with their numbers, without the blank one that follows each of the others."""
    last = ""
    for number, line in enumerate(lines, 1):
        if line.strip() or not last.strip():
            yield number, line
        last = line


def _is_double_spaced(lines: Sequence[str]) -> bool | None:
    """Whether they are wrapped prose with a blank line after each. None if they could be posts too."""
    if _joins(lines):
        return False
    kept = [line for _, line in _single_spaced(lines)]
    return bool(_joins(kept)) and is_prose(kept)


def is_prose(lines: Sequence[str]) -> bool | None:
    """Whether the lines make paragraphs, rather than a text each. None if they could be either."""
    written = [line for line in lines if line.strip()]
    last_lines = [line for line, following in pairwise([*lines, ""]) if line.strip() and not following.strip()]
    ends_in_stops = sum(bool(SENTENCE_END.search(line[-12:])) for line in last_lines) >= len(last_lines) / 3
    joins = _joins(lines)
    if not joins:  # an essay as an editor saves it, with a blank line after each paragraph
        return (len(written) > 1 and ends_in_stops and median(map(len, written)) > 100) or _is_double_spaced(lines)
    width = _usual_width(lines)
    full = [join for join in joins if _reach(*join) > 0.9 * width and len(join[0].rstrip()) < 1.15 * width]
    wrapped = sum(_runs_on(*join) for join in full)
    if width not in _WIDTHS or wrapped < 0.25 * len(joins):
        return False
    if wrapped < 2 + (not ends_in_stops) and len(last_lines) == 1 and (len(full) < len(joins) or not ends_in_stops):
        return False
    # Posts in lower case also seem to run on, but they have no capitals after stops.
    sentences = sum(bool(re.search(r"[a-z][.!?] +[A-Z]", line)) for line in written)
    if sentences < len(written) / 10 and not (ends_in_stops and not written[0].lstrip()[0].islower()):
        return False
    evident = wrapped >= 0.45 * len(joins) or len(full) >= 0.7 * len(joins)
    return True if evident and (wrapped > 2 or len(last_lines) > 1) else None


class Unwrapper:
    """Learns the width of the lines, and the words that have a hyphen of their own, from a sample of a text."""

    def __init__(self, sample: Sequence[str]) -> None:
        self.width, self.double_spaced = _usual_width(sample), _is_double_spaced(sample) is not False
        self.compounds = {word.lower() for line in sample if "-" in line for word in _COMPOUND.findall(line)}

    def _ends_paragraph(self, line: str, following: str) -> bool:
        if not following.strip():
            return True
        if SENTENCE_END.search(line[-12:]):
            return _indent(following) > _indent(line) or _reach(line, following) < 0.75 * self.width
        return _reach(line, following) < 0.5 * self.width and following.lstrip()[0].isupper()  # a heading

    def _joinable(self, line: str, following: str) -> str:
        """The line, with the space or the hyphen that belongs between it and the next."""
        if line.endswith(("\xad", "--", "—")):
            return line.removesuffix("\xad")
        if not (split := _SPLIT_WORD.search(line[-80:])):
            return line + " "
        start, rest = split[1].lower(), re.split(r"[^\w-]", following, maxsplit=1)[0]
        if rest in ("and", "or") and len(start) > 2:  # short- and long-term
            return line + " "
        own = start in _KEEP_THEIR_HYPHEN or "-" in start + rest or f"{start}-{rest}" in self.compounds
        return line if own or not (start.isalpha() and rest[:1].islower()) else line[:-1]

    def paragraphs(self, lines: Iterable[str]) -> Iterator[tuple[int, str]]:
        """Each paragraph with the number of its first line."""
        held: list[str] = []
        last, first = "", 0
        for number, line in _single_spaced(lines) if self.double_spaced else enumerate(lines, 1):
            if last and self._ends_paragraph(last, line):
                yield first, "".join(held) + last.strip()
                held.clear()
            elif last:
                held.append(self._joinable(last.strip(), line.strip()))
            first = first if held else number
            last = line.rstrip()
        if last:
            yield first, "".join(held) + last.strip()
