"""The date and time that start each entry of a WhatsApp chat, in the form of the phone's language."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from ..dates import Dates

_MARKS = "[\u200e\u200f\ufeff\u202a-\u202e]*"
_DATE = (
    rf"(?P<a>\d{{1,4}}){_MARKS}(?P<mark>[./年년-]) ?(?P<b>\d\d?){_MARKS}"
    r"[./月월-] ?(?P<c>\d{1,4})(?:[.日일]|\s(?:г|р|ж)\.)?"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH, _YEAR = rf"(?P<b>(?i:{'|'.join(_MONTHS)}))[a-z]*\.?", r",?(?P<mark>[ -])(?P<c>(?:20)?\d\d)"
_DATES = _DATE, rf"(?P<a>\d\d?)\.?[ -]{_MONTH}{_YEAR}", rf"{_MONTH} (?P<a>\d\d?){_YEAR}"
_WORDS = r"[^\d\s,:\[\]–-]{1,14}(?:\s[^\d\s,:\[\]–-]{1,14}){0,2}?"
_CLOCK = r"(?P<hour>\d\d?)(?:[:.]| h )(?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
_TIME = rf"(?:(?P<before>{_WORDS})\s?)?{_CLOCK}(?:\s?(?P<after>{_WORDS}))?"
_END = rf"{_MARKS}(?(ios)\]\s|(?:\s[-–]\s|(?<=\d:\d\d:\d\d):\s|(?<=:\d\d\s[AP]M):\s))"
_STAMPS = [
    re.compile(rf"{_MARKS}(?P<ios>\[)?{_MARKS}{first}[,،]?\s{second}{_END}")
    for date in _DATES
    for first, second in ((date, _TIME), (_TIME, date))
]
# The words beside a clock of twelve hours, without spaces and stops, by the hour around which they are said.
_TIMES_OF_DAY = {
    5.5: "am midnight inthemorning nachts morgens vorm vormittags delamadrugada delamañana damadrugada damanhã matin "
    "dumatin dinotte dimattina ’snachts ’sochtends vm fm ap dop de rano утра дп öö πμ pagi pg sa sáng ص صباحًا قبل‌ازظهر "
    "صبح सुबह সকাল காலை ఉదయం सकाळ ก่อนเที่ยง 上午 凌晨 早上 清晨 午前 오전 새벽 아침",
    12: "noon mittags delmediodía meio-dia midi siang tengahhari trưa दोपहर দুপুর 中午 正午",
    17.5: "pm intheafternoon intheevening nachm nachmittags abends delatarde datarde del’après-midi soir dusoir "
    "dipomeriggio delpomeriggio disera ’smiddags ’savonds nm em ip odp du popołudniu дня вечера пп ös μμ sore ptg "
    "petang ch chiều م مساءً بعدازظهر شام शाम বিকাল সন্ধ্যা பிற்பகல் மாலை సాయంత్రం หลังเที่ยง 下午 傍晚 午後 오후 저녁",
    23.5: "atnight delanoche danoite ночи gece malam tối đêm رات रात রাত্রি रात्र இரவு రాత్రి 晚上 午夜 夜 밤",
    None: "klo kl à às um uhr om h ч น",  # these only say that a time follows
}
_AROUND = {word: hour for hour, words in _TIMES_OF_DAY.items() for word in words.split()}
_FORMS = ("%d/%m/%y", "%m/%d/%y", "%y/%m/%d")


def match_stamp(line: str) -> re.Match | None:
    return next(filter(None, (stamp.match(line) for stamp in _STAMPS)), None)


def _words(stamp: re.Match) -> list[str]:
    return [re.sub(r"[\s.\u200e\u200f]", "", word).casefold() for word in stamp.group("after", "before") if word]


def _hour(stamp: re.Match) -> int:
    """On a clock of twelve hours: the one of its two meanings that is nearer to the time of day."""
    hour = int(stamp["hour"])
    for around in filter(None, map(_AROUND.get, _words(stamp))):
        return min(hour % 12, hour % 12 + 12, key=lambda meant: min((meant - around) % 24, (around - meant) % 24))
    return hour


def _days(stamps: Sequence[re.Match]) -> dict[tuple, datetime]:
    """Each date in the one order that makes them all real and has them follow one another. Empty if there is none."""
    dates = {parts: "/".join(str(int(part) % 100).zfill(2) for part in parts) for parts in _parts(stamps)}
    readings = {}
    for form in _FORMS[2:] if len(stamps[0]["a"]) == 4 else _FORMS[: 2 if len(stamps[0]["c"]) == 4 else 3]:
        with suppress(ValueError):
            readings[form] = list(map(Dates(form).read, dates.values()))
    if len(readings) > 1:
        readings.pop(_FORMS[2], None)  # a year of two digits seldom comes first
    possible = [days for days in readings.values() if days == sorted(days)] or list(readings.values())
    ambiguous = len(possible) > 1 and possible[0] != possible[1] and stamps[0]["mark"] == "/"
    other_calendar = any(len(part) == 4 and int(part) // 100 != 20 for part in stamps[0].group("a", "c"))
    return {} if ambiguous or other_calendar or not possible else dict(zip(dates, possible[0], strict=True))


def _parts(stamps: Sequence[re.Match]) -> list[tuple]:
    parts = (stamp.group("a", "b", "c") for stamp in stamps)
    return [(a, b if b.isdigit() else _MONTHS.index(b.lower()) + 1, c) for a, b, c in parts]


def stamp_times(stamps: Sequence[re.Match]) -> tuple[list[str], bool]:
    """The times in ISO 8601, and True; or False, with the dates as typed, if the chat doesn't settle them."""
    days = _days(stamps) if stamps else {}
    twelve_hours = all(int(stamp["hour"]) <= 12 for stamp in stamps)
    if twelve_hours and any(word not in _AROUND for stamp in stamps for word in _words(stamp)):
        return [stamp[0].strip("\u200e\u200f[]-–: ") for stamp in stamps], False
    times = []
    for stamp, parts in zip(stamps, _parts(stamps), strict=True):
        hour = _hour(stamp) if twelve_hours else int(stamp["hour"])
        clock = f"{hour:02}:{int(stamp['minute']):02}:{int(stamp['second'] or 0):02}"
        times.append(f"{days[parts].date()}T{clock}" if days else "/".join(f"{int(n):02}" for n in parts) + f" {clock}")
    return times, bool(days)
