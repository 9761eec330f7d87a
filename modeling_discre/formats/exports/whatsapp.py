"""WhatsApp's "Export chat" text, from Android and from iOS. The form of its dates follows the phone's settings."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime

from ..tables.records import Record
from ..tables.streams import encoding_fault
from .adaptor import DELETED, NOTICE, WORDLESS, Adaptor, Fields, post

_STAMP = re.compile(
    r"[\u200e\u200f\ufeff]*(?P<ios>\[)?(?P<a>\d{1,4})[./-] ?(?P<b>\d\d?)[./-] ?(?P<c>\d{1,4})\.?,?\s(?:\w{1,2} )?"
    r"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?(?:\s?(?P<half>[ap])\.?\s?m\.?)?(?(ios)\]\s|\s[-–]\s)",
    re.IGNORECASE,
)
# A colon inside quotes belongs to a notice, as in: Ana changed the subject to "a: b"
_MESSAGE = re.compile(r'(?P<author>(?:[^:"“\n]|["“][^:"”\n]*["”]){1,80}):(?:[ \xa0]|$)(?P<text>.*)', re.DOTALL)
_DELETED = re.compile(r"\u200e?(This message was deleted|You deleted this message)( by admin.*)?\.?")
_CALL = re.compile(r"Missed (group )?(voice|video) call|Waiting for this message.*")
# iOS puts a left-to-right mark before whatever the app wrote, in any language.
_ATTACHMENT = re.compile(
    r"\A<[^<>\n]*\s[^<>\n]*>$|\A\u200e?\S.*\.\w{3,4} \(\w+ \w+\)$|\Anull\Z|\u200e(<[^<>\n]*>|[\w ]+ omitted)\s*\Z"
    r"|\A(image|video|audio|sticker|GIF|document) omitted\Z",
    re.MULTILINE,
)
_EDITED = re.compile(r"\s*\u200e?<This message was edited>\Z")
_DIRECTION_MARKS = re.compile("[\u200e\u202a\u202c\u2068\u2069]")


def is_chat(head: str) -> bool:
    """Whether the text starts with a stamp, and soon has one with an author. A diary has stamps alone."""
    lines = head.lstrip().splitlines()[:500]
    stamps = list(map(_STAMP.match, lines))
    return any(stamps[:1]) and any(_MESSAGE.match(stamp.string, stamp.end()) for stamp in stamps if stamp)


def chat_entries(lines: Iterable[str]) -> Iterator[Record]:
    """Each stamped line with those that follow it. The whole chat is held, since any date may settle their order."""
    entries: list[tuple[int, re.Match | None, list[str]]] = []
    for number, line in enumerate(lines, 1):
        if (stamp := _STAMP.match(line)) or (not entries and line.strip()):
            entries.append((number, stamp, []))
        if entries:
            entries[-1][2].append(line[stamp.end() if stamp else 0 :].rstrip("\r\n"))
    stamps = [stamp for _, stamp, _ in entries if stamp]
    order, guessed = _date_order(stamps)
    for number, stamp, parts in entries:
        line = "\n".join(parts).rstrip()
        entry = {"line": line, "time": stamp and _time(stamp, order), "guessed": guessed and order}
        yield Record(entry, number, encoding_fault(line))


def _time(stamp: re.Match, order: str) -> datetime | None:
    date = dict(zip(order, map(int, stamp.group("a", "b", "c")), strict=True))
    hour = int(stamp["hour"])
    if stamp["half"]:
        hour = hour % 12 + 12 * (stamp["half"].lower() == "p")
    with suppress(ValueError):
        year = date["y"] + 2000 * (date["y"] < 100)
        return datetime(year, date["m"], date["d"], hour, int(stamp["minute"]), int(stamp["second"] or 0))
    return None


def _date_order(stamps: list[re.Match]) -> tuple[str, bool]:
    """The order of day, month and year that makes every date real, and whether another would too."""
    dates = list({stamp.group("a", "b", "c"): stamp for stamp in stamps}.values())
    if not dates or len(dates[0]["a"]) == 4:
        return "ymd", False
    times = {order: [_time(stamp, order) for stamp in dates] for order in ("dmy", "mdy")}
    real = {order: known for order, found in times.items() if len(known := list(filter(None, found))) == len(found)}
    possible = [order for order, known in real.items() if known == sorted(known)] or list(real) or ["ymd"]
    if len(possible) == 1 or times["dmy"] == times["mdy"] or "/" not in dates[0][0]:
        return possible[0], False
    return "mdy" if dates[0]["half"] and len(dates[0]["c"]) == 2 else "dmy", True


class WhatsApp(Adaptor):
    title = "WhatsApp"

    def posts(self, entry: Fields) -> Iterator[Fields]:
        if not (message := _MESSAGE.fullmatch(entry["line"])):
            self.skip(NOTICE)
            return
        text = _ATTACHMENT.sub("", _EDITED.sub("", message["text"])).strip()
        if _DELETED.fullmatch(text):
            self.skip(DELETED)
        elif text.startswith("\u200e") or _CALL.fullmatch(text):
            self.skip(NOTICE)
        elif not text:
            self.skip(WORDLESS)
        else:
            if entry["guessed"]:
                first = "day" if entry["guessed"] == "dmy" else "month"
                self.tally.remarks[f"date(s) could have the day or the month first, and are read {first} first"] += 1
            author = _DIRECTION_MARKS.sub("", message["author"]).lstrip("~\u202f ")
            yield post({}, _DIRECTION_MARKS.sub("", text), None, author, entry["time"])
