"""What the readers share: decoding, span lists, and errors that name a file and line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import chardet

from .schema import Spans

_ENCODINGS = ["utf-8", "iso-8859-1"]  # open corpora, and the LDC's


class CorpusError(ValueError):
    """A corpus file that cannot be read as its format requires."""


class ForeignLabels(CorpusError):
    """A corpus whose labels were read as PDTB senses, and are something else."""

    def __init__(self, path: object, example: str) -> None:
        super().__init__(
            f"{path} has labels that are not PDTB's, such as {example!r}. Use a PDTB-style corpus, or a model that "
            "`discre train` fitted to these labels."
        )


@contextmanager
def located(path: Path, number: int, unit: str = "line") -> Iterator[None]:
    """Give any complaint about a line its file and number."""
    try:
        yield
    except KeyError as error:
        raise CorpusError(f"{path}, {unit} {number}: the field {error} is missing.") from error
    except (ValueError, TypeError) as error:
        raise CorpusError(f"{path}, {unit} {number}: {error}.") from error


def read_text(path: Path) -> str:
    """A file in UTF-8 or Latin-1. A byte-order mark and CRLF are kept, since offsets count them."""
    content = path.read_bytes()
    found = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS, no_match_encoding=_ENCODINGS[-1]
    )
    return content.decode((found["encoding"] or "utf-8").lower().removesuffix("-sig"))


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, numbered from one."""
    for number, line in enumerate(read_text(path).removeprefix("\ufeff").split("\n"), 1):
        if line.strip():
            yield number, line.rstrip("\r")


def parse_spans(span_list: str) -> Spans:
    """Spans from "3..9;12..20"."""
    spans = []
    for piece in filter(None, map(str.strip, span_list.split(";"))):
        match = re.fullmatch(r"(\d+)\.\.(\d+)", piece)
        if not match or int(match[1]) > int(match[2]):
            raise ValueError(f"{span_list!r} is not a span list such as '3..9;12..20'")
        spans.append([int(match[1]), int(match[2])])
    return sorted(spans)
