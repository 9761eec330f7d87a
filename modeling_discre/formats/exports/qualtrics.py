"""Qualtrics' CSV, TSV and Excel exports, whose header goes on for one or two more rows."""

import re
from collections.abc import Iterator
from functools import cached_property

from .adaptor import Adaptor, Fields, pick, pick_text, post

_IMPORT_ID = re.compile(r"""\{["']ImportId["']:\s*["']([^"']*)""")
_QUESTION_ROWS = ({"Start Date", "End Date"}, {"Response ID"}, {"ResponseID", "ResponseSet"})
_NOT_AN_ANSWER = re.compile(r"1|2|8|9|12|17|40|.*(Survey Preview|Survey Test|Spam)")  # a Status, or its number


def _import_ids(row: Fields) -> dict[str, str]:
    """Qualtrics' own name for each column, if this is the row that holds them."""
    return {found[1]: name for name, cell in row.items() if (found := _IMPORT_ID.match(str(cell)))}


class Qualtrics(Adaptor):
    title = "Qualtrics"
    _rows = 0

    @classmethod
    def recognises(cls, first: list[Fields]) -> bool:
        labels = set(map(str, first[0].values())) if first else set()
        return any(map(_import_ids, first[:2])) or any(labels >= row for row in _QUESTION_ROWS)

    @cached_property
    def _header(self) -> tuple[int, dict[str, str]]:
        """The number of rows below the column names that belong to the header, and the columns by their import id."""
        for count, row in enumerate(self.first[:2], 1):
            if columns := _import_ids(row):
                return count, columns
        return int(self.recognises(self.first)), {}

    def posts(self, entry: Fields) -> Iterator[Fields]:
        header_rows, columns = self._header
        self._rows += 1
        if self._rows <= header_rows:
            self.skip("further header rows")
        elif _NOT_AN_ANSWER.fullmatch(pick_text(entry, columns.get("status", "Status"))):
            self.skip("previews, tests and spam")
        else:
            typed = [name for key, name in columns.items() if re.fullmatch(r"QID.*[-_]TEXT", key)]
            yield post(
                entry,
                pick_text(entry, *typed) if len(typed) == 1 and "text" not in entry else None,
                pick(entry, "id", columns.get("_recordId", "ResponseId"), "ResponseID", "V1"),
                pick(entry, "ExternalReference", "ExternalDataReference"),
                pick(entry, "RecordedDate", "EndDate", "StartDate", "V9"),
            )
