"""Measures as Markdown, for cards and docs."""

from collections.abc import Iterable, Sequence

from .measures import Measure


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows])


def number(value: float) -> str:
    return f"{value:.3f}".removeprefix("0")


def cell(found: Measure | None) -> str:
    if not found:
        return ""
    interval = f" ({', '.join(map(number, found['interval']))})" if "interval" in found else ""
    return number(found["value"]) + interval
