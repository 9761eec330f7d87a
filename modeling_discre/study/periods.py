"""Turns a column of dates, as platforms and spreadsheets write them, into days, weeks or months."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

from dateutil import parser

UNITS = ("day", "week", "month")
_SINCE_1970 = re.compile(r"(\d{9,10})(\d{3}|\d{6}|\d{9})?(\.\d*)?")  # seconds, or a thousandth of them and so on
_EITHER_ORDER = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-]\d{2,4}\b")
_BLANKS = datetime(2000, 1, 1), datetime(2004, 3, 3)  # what fills in a missing part shows that it is missing


class Periods:
    """Times that name their zone are taken in UTC, and others as they stand. A week starts on Monday."""

    def __init__(self, column: str, unit: str, date_format: str | None = None) -> None:
        if unit not in UNITS:
            raise ValueError(f"--every is day, week or month, not {unit!r}.")
        self.column, self.unit, self.date_format = column, unit, date_format
        self._day_first: bool | None = None

    def learn_order(self, cells: Iterable[Any]) -> None:
        """Looks for a date such as 25/03/2024, which settles how to read 04/03/2024."""
        for cell in cells if self._day_first is None else ():
            if (found := _EITHER_ORDER.match(str(cell).strip())) and max(int(found[1]), int(found[2])) > 12:
                self._day_first = int(found[1]) > 12
                return

    def _parse(self, text: str) -> datetime:
        if self.date_format:
            return datetime.strptime(text, self.date_format)
        if found := _SINCE_1970.fullmatch(text):
            return datetime.fromtimestamp(int(found[1]), UTC)
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        if found := _EITHER_ORDER.match(text):
            if self._day_first is None and found[1] != found[2]:
                raise ValueError("it could have the day or the month first")
            if int(found[2 if self._day_first else 1]) > 12:
                raise ValueError("earlier rows have the day and the month the other way round")
        day_first = bool(found and self._day_first)
        first, second = (parser.parse(text, default=blank, dayfirst=day_first) for blank in _BLANKS)
        if (first.year, first.month) != (second.year, second.month) or (self.unit != "month" and first != second):
            raise ValueError("it is not a whole date")
        return first

    def label(self, text: str) -> str:
        """2024-03 for a month, and the first day's date for a week or a day."""
        try:
            moment = self._parse(text)
            day = (moment.astimezone(UTC) if moment.tzinfo else moment).date()
        except (ValueError, OverflowError) as error:
            reason = "it is not a date" if isinstance(error, parser.ParserError) else error
            raise ValueError(
                f"Cannot read {text[:60]!r} in the column {self.column!r} as a date: {reason}. "
                "Name a column of dates after --by, or give its form, as in --date-format %d/%m/%Y."
            ) from None
        if self.unit == "week":
            day -= timedelta(day.weekday())
        return day.isoformat()[: 7 if self.unit == "month" else 10]

    def position(self, label: str) -> float:
        """The period's place on a line on which neighbours are 1 apart."""
        if self.unit == "month":
            return int(label[:4]) * 12 + int(label[5:])
        return date.fromisoformat(label).toordinal() // (7 if self.unit == "week" else 1)
