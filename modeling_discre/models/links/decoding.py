"""Turns the linker's token positions into units, links and whole arguments."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..shared.documents import ALTLEX, CLAIMS, EXPLICIT, IMPLICIT, Span, Structure, UnitLink
from .roles import INSIDE_WORD, MAY_CUT
from .tags import CONNECTIVE, OUTSIDE, PHRASE

NOT_CAUSAL = -1
_ASKING = {"what", "who"}  # as a whole cause or effect, these state none


class _Found(NamedTuple):
    """A row of `LinkerOutput.link_ids`, and its claim. Without a signal, `anchor` follows the marker."""

    kind: int
    anchor: int
    signal_last: int
    head1: int
    first1: int
    last1: int
    head2: int
    first2: int
    last2: int
    claim: int = NOT_CAUSAL  # an index of CLAIMS


def _span(document: Any, first: int, last: int) -> Span:
    """The characters of these tokens, the last of which is taken to the end of its word."""
    text, start, end = document.text, int(document.starts[first]), int(document.ends[last])
    while last + 1 < document.length and document.roles[last + 1] == INSIDE_WORD and document.ends[last + 1]:
        last, end = last + 1, int(document.ends[last + 1])
    return start, start + len(text[start:end].rstrip())


def _word_start(document: Any, token: int) -> int:
    while document.roles[token] == INSIDE_WORD and token > document.first_token:
        token -= 1
    return token


def _signal(document: Any, link: _Found) -> tuple[Span | None, str]:
    if link.kind == OUTSIDE:
        return None, IMPLICIT
    return _span(document, link.anchor, link.signal_last), EXPLICIT if link.kind == CONNECTIVE else ALTLEX


def _tidied(document: Any, link: _Found) -> _Found | None:
    """A causal link whose arguments open with whole words, and hold no edge of the signal. If they can't, none."""
    first1, first2, last2 = _word_start(document, link.first1), _word_start(document, link.first2), link.last2
    if link.kind != OUTSIDE:
        first1, first2 = (link.signal_last + 1 if link.anchor <= t <= link.signal_last else t for t in (first1, first2))
        last2 = link.anchor - 1 if link.anchor <= last2 <= link.signal_last else last2
    tidied = link._replace(first1=first1, first2=first2, last2=last2)
    ended, opened = _seam(tidied)
    return tidied if first1 <= link.last1 and first2 <= last2 and ended < opened else None


def _with_signal(link: _Found) -> tuple[int, int]:
    """The first and last token of Arg2 and its signal together."""
    if link.kind == OUTSIDE:
        return link.first2, link.last2
    return min(link.anchor, link.first2), max(link.signal_last, link.last2)


def _seam(link: _Found) -> tuple[int, int]:
    """The last token of the earlier argument, and the first of the later one."""
    earlier, later = sorted([(link.first1, link.last1), _with_signal(link)])
    return earlier[1], later[0]


def _inner_cut(document: Any, link: _Found, starts: list[int]) -> int | None:
    """Where a signal calls for a cut, because both of its arguments lie in one unit."""
    if link.claim != NOT_CAUSAL:
        ended, opened = _seam(link)
        if bisect_right(starts, ended) != bisect_right(starts, opened):
            return None
        return next((cut for cut in range(opened, ended, -1) if document.roles[cut] >= MAY_CUT), None)
    unit = bisect_right(starts, link.anchor)
    if link.kind == OUTSIDE or any(bisect_right(starts, head) != unit for head in (link.head1, link.head2)):
        return None
    cut = link.anchor if link.first1 < link.anchor else link.first1
    inside = bisect_right(starts, cut) == unit and cut != starts[unit - 1]
    return cut if inside and document.roles[cut] >= MAY_CUT and not link.anchor < cut <= link.signal_last else None


def _heads(link: _Found, starts: list[int]) -> tuple[int, int] | None:
    """Two different units. Where the pointers disagree with the anchor, the anchor is trusted."""
    own, arg1, arg2 = (bisect_right(starts, token) - 1 for token in (link.anchor, link.head1, link.head2))
    if link.kind == OUTSIDE:
        if starts[own] != link.anchor or not own:
            return None  # the proposed cut was not confirmed
        return (arg1, arg2) if min(arg1, arg2) < own <= max(arg1, arg2) else (own - 1, own)
    if min(own, arg2) <= arg1 <= max(own, arg2):
        arg1, arg2 = (arg2 if arg1 == own else arg1), own
    if arg1 == arg2:
        arg1 += 1 if link.first1 > link.anchor else -1
    return (arg1, arg2) if 0 <= arg1 < len(starts) else None


def _extents(link: _Found, starts: list[int], arg1: int, arg2: int) -> list[tuple[int, int]]:
    """The first and last unit of each argument. Each holds its head, Arg2 holds the signal, and they don't overlap."""
    own, first1, last1, first2, last2 = (
        bisect_right(starts, token) - 1 for token in (link.anchor, link.first1, link.last1, link.first2, link.last2)
    )
    held = [arg2] if link.kind == OUTSIDE else [arg2, own]
    first1, last1, first2, last2 = min(first1, arg1), max(last1, arg1), min(first2, *held), max(last2, *held)
    if arg1 < arg2:
        first2 = own if link.kind == OUTSIDE else max(first2, arg1 + 1)
        return [(first1, min(last1, first2 - 1)), (first2, last2)]
    last2 = min(last2, own - 1 if link.kind == OUTSIDE else arg1 - 1)
    return [(max(first1, last2 + 1), last1), (first2, last2)]


def _phrase_spans(document: Any, link: _Found, wholes: list[Span], signal: Span) -> list[Span]:
    """The arguments of causal wording may be phrases, so the pointers can narrow them to less than a unit."""
    first1 = _word_start(document, link.first1)
    spans = [_span(document, first1, link.last1), _span(document, link.anchor, link.last2)]
    fits = list(map(_holds, wholes, spans))
    return [spans[0] if fits[0] else wholes[0], spans[1] if fits[1] and spans[1][1] > signal[1] else wholes[1]]


def _holds(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] < inner[1] <= outer[1]


def _causal_link(document: Any, link: _Found, starts: list[int], units: list[Span]) -> UnitLink | None:
    """Its arguments are the units that hold its cause and its effect. Those of causal wording are no wider."""
    edges = (link.first1, link.last1), _with_signal(link)
    (first1, last1), (first2, last2) = ([bisect_right(starts, token) - 1 for token in pair] for pair in edges)
    if first1 <= last2 and first2 <= last1:  # no unit may start between them
        return None
    head1, head2 = (bisect_right(starts, token) - 1 for token in (link.head1, link.head2))
    if link.kind == PHRASE:
        whole1, whole2 = (_span(document, *pair) for pair in edges)
    else:
        whole1, whole2 = (units[first1][0], units[last1][1]), (units[first2][0], units[last2][1])
    cores = _span(document, link.first1, link.last1), _span(document, link.first2, link.last2)
    if any(document.text[start:end].lower() in _ASKING for start, end in cores):
        return None
    signal, kind = _signal(document, link)
    fits = _holds(whole1, cores[0]) and _holds(whole2, cores[1]) and _holds(whole2, signal or whole2)
    if not fits or (whole1[0] < whole2[1] and whole2[0] < whole1[1]):  # a token may be blank, or its word run on
        return None
    heads = min(max(head1, first1), last1), min(max(head2, first2), last2)
    return UnitLink(*heads, signal, kind, whole1, whole2, CLAIMS[link.claim], cores)


def _plain_link(document: Any, link: _Found, starts: list[int], units: list[Span]) -> UnitLink | None:
    if (heads := _heads(link, starts)) is None:
        return None
    signal, kind = _signal(document, link)
    wholes = [(units[first][0], units[last][1]) for first, last in _extents(link, starts, *heads)]
    if signal:
        signal = signal[0], min(signal[1], wholes[1][1])
    if signal and link.kind == PHRASE:
        wholes = _phrase_spans(document, link, wholes, signal)
    return UnitLink(heads[0], heads[1], signal, kind, wholes[0], wholes[1])


def read_structure(document: Any, cuts: Sequence[int], rows: Sequence[Sequence[int]]) -> tuple[Structure, list[int]]:
    """A `LinkerDocument`'s or `StudentDocument`'s structure, and the indices of the rows that became its links."""
    found = [_Found(*row) for row in rows]
    if document.given:
        return Structure(document.arguments, [UnitLink(0, 1, *_signal(document, found[0]), *document.arguments)]), [0]
    if not document.text.strip():
        return Structure([], []), []
    opening = len(document.text) - len(document.text.lstrip())  # an invisible character may stand before any token
    if not found and len(cuts) < 2 and document.first_token in cuts:  # half of all posts, so it is worth the short way
        return Structure([(opening, len(document.text.rstrip()))], []), []

    moves = {cut: document.moved(cut) for cut in cuts}
    found = [
        f if f.kind or moves.get(f.anchor, f.anchor) == f.anchor else f._replace(anchor=moves[f.anchor]) for f in found
    ]
    usable = {n: own for n, f in enumerate(found) if (own := f if f.claim == NOT_CAUSAL else _tidied(document, f))}
    starts = sorted({document.first_token, *moves.values()})
    if signalled := [link for link in usable.values() if link.kind]:
        inner = filter(None, (_inner_cut(document, link, starts) for link in signalled))
        within = (range(link.anchor + 1, link.signal_last + 1) for link in signalled)
        starts = sorted({*starts, *map(document.moved, inner)}.difference(*within))
    edges = [opening, *(int(document.starts[start]) for start in starts[1:]), len(document.text)]
    units = [(a, a + len(document.text[a:b].rstrip())) for a, b in zip(edges, edges[1:], strict=False)]

    links, kept = [], []
    for index, link in usable.items():
        read = _plain_link if link.claim == NOT_CAUSAL else _causal_link
        if unit_link := read(document, link, starts, units):
            links.append(unit_link)
            kept.append(index)
    return Structure(units, links), kept
