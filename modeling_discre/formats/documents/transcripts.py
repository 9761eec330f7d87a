"""Transcripts as text: those of Otter, Teams, Zoom, Rev and Word, and those that people type."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from .prose import SENTENCE_END
from .turns import Turn, is_name, joined

_CLOCK = r"\d{1,3}(?::\d\d?){1,2}(?:[.,]\d{1,3})?"
_TIME = rf"[\[(]?(?P<time>{_CLOCK})(?: ?(?:-->|[-–]) ?{_CLOCK})?[\])]?"
_NAME = r"\[?(?P<name>(?:[^\W\d_]|\+\d)[^:\[\]!?\t]{0,60}?)\]?"
_SPEECH = r"(?:\s+(?P<text>.*))?"
# How a turn starts. Of the forms that fit as many lines, the first is taken.
_FORMS = [
    re.compile(form)
    for form in (
        rf"\[(?:(?:[\d/.-]+|\w+day) {_CLOCK}(?:\s[AP]M)?|{_CLOCK}\s[AP]M)\] {_NAME}",  # [9:41 AM] Ana, in Teams' chat
        rf"(?:{_NAME}\s+)?{_TIME}:?",  # Ana  0:03
        rf"{_TIME}\s+(?:From\s+)?{_NAME}(?:\s+[Tt]o\s+Everyone)?\s?:{_SPEECH}",  # [0:03] Ana: Hello
        rf"{_NAME}:?\s+{_TIME}[:\s]\s*(?P<text>.*)",  # Ana (0:03): Hello
        rf"{_TIME}(?:\s+{_NAME})?",  # 0:03 Ana
        rf"(?=\[.*-->){_TIME}{_SPEECH}",  # [0:03 --> 0:05] Hello
        rf"{_NAME}:{_SPEECH}",  # Ana: Hello
        r"(?P<name>[^\W\d_][\w '’-]{0,40})",  # Ana
    )
]
_ALONE = (_FORMS[0], _FORMS[1], _FORMS[4])  # the speech follows on other lines
_UNTIMED = _FORMS[-2:]
_NOT_SPEECH = re.compile(r"Transcribed by (https://)?otter\.ai|.{1,60} (started|stopped) transcription")
_COMING_OR_GOING = re.compile(r"(.{1,60}) (joined|left) the meeting")  # in Teams
_ASKS = re.compile(r"interviewer|moderator|researcher|facilitator|speaker[ _]?\d+", re.IGNORECASE)
_VOICE = re.compile(r"<v ([^>]+)>(.*?)(?:</v>)?")
_NO_SPEAKERS = {
    *("from", "to", "cc", "sent", "subject", "email", "date", "time", "title", "source", "note", "edit", "update"),
    *("breaking", "video", "watch", "ps", "pros", "cons"),
}
_MOST_TITLE_LINES = 30


class _Start(NamedTuple):
    line: int
    speaker: str | None
    seconds: int | None
    text: str


def _seconds(clock: str) -> int:
    parts = re.split("[.,]", clock)[0].split(":")
    return sum(int(part) * 60**power for power, part in enumerate(reversed(parts)))


def _starts(lines: Sequence[str], form: re.Pattern) -> list[_Start]:
    found = [(index, match.groupdict()) for index, line in enumerate(lines) if (match := form.fullmatch(line))]
    names = Counter(parts.get("name") for _, parts in found)
    starts = []
    for index, parts in found:
        name, time = parts.get("name"), parts.get("time")
        # "We met at 10:30" is speech. Otter and Teams set a name off by several spaces, whatever it is.
        set_off = name and time and (re.search(r"\S(\s\s|\t)\s*\d+:\d", lines[index]) or names[name] > 1)
        if name and (name.casefold() in _NO_SPEAKERS or " @" in name):
            continue
        if not name or is_name(name) or (set_off and len(name.split()) <= 4):
            starts.append(
                _Start(index, name and name.strip(), _seconds(time) if time else None, parts.get("text") or "")
            )
    if len(starts) > 1 and (starts[0].seconds or 0) > (starts[1].seconds or 0):  # the length, among the titles
        return starts[1:]
    if form in _UNTIMED:  # such as "Date: 3 May" above the first turn
        recurring = (place for place, start in enumerate(starts) if names[start.speaker] > 1)
        first = next(recurring, 0)
        starts = [start for place, start in enumerate(starts) if place >= first or SENTENCE_END.search(start.text)]
    if form is _FORMS[-1]:  # a word by itself may be an answer
        starts = [start for start in starts if names[start.speaker] > 1 or " " in (start.speaker or "")]
    return starts


def _is_dialogue(starts: Sequence[_Start], share: float) -> bool:
    """Whether a few speakers take turns. `share` is the part of all lines that start a turn."""
    speakers = Counter(start.speaker for start in starts)
    recurring = [count for count in speakers.values() if count > 1]
    changes = sum(one.speaker != other.speaker for one, other in pairwise(starts)) / max(len(starts) - 1, 1)
    if len(recurring) < 2:
        asked = share >= 0.25 and any(_ASKS.fullmatch(speaker or "") for speaker in speakers)
        return len(starts) > 1 and changes == 1 and (asked or (share == 1 and len(speakers) <= 4 and bool(recurring)))
    by_few = sum(recurring) >= 0.8 * len(starts) and len(speakers) <= 30
    return by_few and (changes >= 0.6 if share >= 0.25 else changes >= 0.9 and share >= 0.04)


def _is_convincing(lines: Sequence[str], starts: Sequence[_Start], form: re.Pattern) -> bool:
    if not starts or starts[0].line > min(_MOST_TITLE_LINES, len(lines) - len(starts)):
        return False
    share = len(starts) / (len(lines) - starts[0].line)
    speakers = Counter(start.speaker for start in starts)
    if form in _UNTIMED:
        return _is_dialogue(starts, share) and (form is not _FORMS[-1] or 0.25 <= share <= 0.5)
    backward = sum((one.seconds or 0) > (other.seconds or 0) for one, other in pairwise(starts))
    if backward > len(starts) / 10:
        return False
    from_the_start = starts[0].line == 0 and (starts[0].seconds or 0) < 60
    if form in _ALONE:
        return len(starts) < len(lines) and (from_the_start or (len(starts) > 1 and share >= 0.08))
    return len(starts) > 1 and share >= 0.25 and (len(speakers) < len(starts) or (share == 1 and from_the_start))


def _is_speech(line: str, speakers: Collection[str | None]) -> bool:
    """Google Meet puts the time between two turns every few minutes."""
    if found := _COMING_OR_GOING.fullmatch(line):
        return found[1] not in speakers and not (" " in found[1] and is_name(found[1]))
    return not re.fullmatch(r"\[?\d\d:\d\d:\d\d\]?", line)


def _turn(start: _Start, below: list[str], named_below: bool) -> Turn:
    speaker = start.speaker
    if below and (voice := _VOICE.fullmatch(" ".join(below))):
        speaker, below = voice[1], [voice[2]]
    elif named_below and len(below) > 1:
        speaker, *below = below
    return Turn(speaker, start.seconds, " ".join(filter(None, [start.text, *below])))


def transcript_turns(lines: Sequence[str], surely: bool = False) -> tuple[list[Turn], int] | None:
    """The turns and the number of lines that are not speech, or None if the lines don't look like a transcript."""
    written = [line.strip() for line in lines if line.strip()]
    spoken = [line for line in written if not _NOT_SPEECH.fullmatch(line)]
    surely = surely or len(spoken) < len(written)
    sample = spoken[:400]
    fitting = [(form, _starts(sample, form)) for form in _FORMS]
    fitting = [(form, starts) for form, starts in fitting if _is_convincing(sample, starts, form) or surely and starts]
    if not fitting:
        return None
    form = max(fitting, key=lambda fit: len(fit[1]))[0]
    starts = _starts(spoken, form)
    ends = [start.line for start in starts[1:]] + [len(spoken)]
    speakers = {start.speaker for start in starts}
    bodies = [
        [line for line in spoken[start.line + 1 : end] if _is_speech(line, speakers)]
        for start, end in zip(starts, ends, strict=True)
    ]
    # Teams once wrote a line of times, a line with the name, and then the speech.
    with_name = sum(len(body) > 1 and is_name(body[0]) and body[0][-1] not in ".?!," for body in bodies)
    named_below = not any(start.speaker for start in starts) and with_name > len(bodies) / 2
    turns = [_turn(start, body, named_below) for start, body in zip(starts, bodies, strict=True)]
    # Captions that name nobody are cut inside sentences.
    turns[1:] = [turn._replace(runs_on=not SENTENCE_END.search(last.text[-12:])) for last, turn in pairwise(turns)]
    unspoken = len(written) - len(starts) - sum(map(len, bodies))
    return [turn for turn in turns if turn.text] if form in _UNTIMED else joined(turns), unspoken
