"""WhatsApp's "Export chat" text, from Android and from iOS."""

import re
from collections.abc import Iterable, Iterator

from ..authorship import is_removed
from ..tables.records import Record
from ..tables.streams import encoding_fault
from .adaptor import DELETED, NOTICE, WORDLESS, Adaptor, Fields, post
from .whatsapp_stamps import match_stamp, stamp_times

# A colon inside quotes belongs to a notice, as in: Ana changed the subject to "a: b"
_MESSAGE = re.compile(r'(?P<author>(?:[^:"“\n]|["“][^:"”\n]*["”]){1,80}):(?:[ \xa0]|$)(?P<text>.*)', re.DOTALL)
_DELETED = re.compile(
    r"(Se eliminó este mensaje|Eliminaste este mensaje|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht"
    r"|Ce message a été supprimé|Vous avez supprimé ce message|Mensagem apagada|Questo messaggio è stato eliminato"
    r"|Dit bericht is verwijderd|Данное сообщение удалено|Pesan ini dihapus)\.?"
)
_NOTICE = re.compile(
    r"Missed (group )?(voice|video) call|Waiting for this message(\. This may take a while\.?)?"
    r"|Messages (and calls are|to this \w+ are now secured with) end-to-end encrypt\w+(\..*)?"
)
_POLL_OR_PLACE = re.compile(
    r"\w+\s?:\n.*(\n\w+\s?: .* \(\d+\s\w+\))+|EVENT: .*\nEvent .*(\n.*)*"
    r"|(.*https://foursquare\.com/\S+\n)?\w+\s?: https://maps\.google\.com/\?q=[-\d.,]+|[Ll]ive location shared"
)
_MEDIA = (
    r"(\b|multi)m[eéií]d[iíy][aeo]|\bomi[st]|attached:|медиа|меді|媒体|媒體|メディア|미디어|وسائط|מדיה|मीडिया|πολυμέσ|สื่อ"
    r"|phương tiện"
)
# iOS puts a left-to-right mark before whatever the app wrote, in any language. Android does so only in some.
_ATTACHMENT = re.compile(
    rf"\A<[^<>\n]*({_MEDIA})[^<>\n]*>$|\Anull\Z|\A(image|video|audio|sticker|GIF|document) omitted\Z"
    r"|\A(\u200e.+\.\w{2,4}|[A-Z]{3}-\d{8}-WA\d+\.\w*|.+\.vcf) \([^()\n]+\)$"
    r"|\A.+\.\w{2,4} \((file attached|archivo adjunto|Datei angehängt|fichier joint|arquivo anexado|file allegato)\)$"
    r"|(\A.+\.\w{3,4}( • .*)? )?\u200e(<[^<>\n]*>|[\w ]+ omitted)\s*\Z",
    re.MULTILINE | re.IGNORECASE,
)
_EDITED = re.compile(
    r"\u200e?<(?=.*(?i:mess|mens|nachricht|bericht))[\w ]{1,40} (edit\w+|bearbeitet|modifi\w+|bewerkt)[\w .]{0,20}>\Z"
)
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202c\u2068\u2069]")


def is_chat(name: str, head: str) -> bool:
    """Whether the text starts with a stamp, and soon has one with an author. A diary has stamps alone."""
    lines = head.lstrip().splitlines()[:500]
    if not lines or not match_stamp(lines[0]):
        return False
    stamps = filter(None, map(match_stamp, lines))
    unused = "end-to-end" in lines[0] or "whatsapp" in name.lower()
    return unused or any(_MESSAGE.match(stamp.string, stamp.end()) for stamp in stamps)


def chat_entries(lines: Iterable[str]) -> Iterator[Record]:
    """Each stamped line with those that follow it. The whole chat is held, since any date may settle their order."""
    entries: list[tuple[int, re.Match | None, list[str]]] = []
    for number, line in enumerate(lines, 1):
        stamp = match_stamp(line)
        if stamp and entries and (first := entries[0][1]) and (stamp.re, stamp["ios"]) != (first.re, first["ios"]):
            stamp = None  # a line that someone pasted from another chat
        if stamp or (not entries and line.strip()):
            entries.append((number, stamp, []))
        if entries:
            entries[-1][2].append(line[stamp.end() if stamp else 0 :].rstrip("\r\n"))
    times, settled = stamp_times([stamp for _, stamp, _ in entries if stamp])
    remaining = iter(times)
    for number, stamp, parts in entries:
        line = "\n".join(parts).rstrip()
        yield Record(
            {"line": line, "time": stamp and next(remaining), "settled": settled}, number, encoding_fault(line)
        )


class WhatsApp(Adaptor):
    title = "WhatsApp"

    def posts(self, entry: Fields) -> Iterator[Fields]:
        if not (message := _MESSAGE.fullmatch(entry["line"])):
            self.skip(NOTICE)
            return
        marked = _ATTACHMENT.sub("", _EDITED.sub("", message["text"]).rstrip()).strip()
        text = _DIRECTION_MARKS.sub("", marked)
        if is_removed(text) or _DELETED.fullmatch(text):
            self.skip(DELETED)
        elif not text or _POLL_OR_PLACE.fullmatch(text.replace(" \n", "\n")):
            self.skip(WORDLESS)
        elif marked.startswith("\u200e") or _NOTICE.fullmatch(text):
            self.skip(NOTICE)
        else:
            if not entry["settled"]:
                self.tally.remarks["date(s) stay as typed, since the chat doesn't settle how to read them"] += 1
            author = _DIRECTION_MARKS.sub("", message["author"]).lstrip("~").strip()
            yield post({"time": entry["time"]}, text, None, author, entry["time"])
