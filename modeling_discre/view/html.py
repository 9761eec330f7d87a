"""The web view. It holds no script and fetches nothing: the filters are radio buttons and CSS."""

import json
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from itertools import groupby
from typing import Any

from ..formats.outputs.counts import Counts
from ..formats.outputs.results import Record, sense_class
from .spans import kept_fields, stretches, visible

MOST_POSTS = 10_000  # more would stall a browser
_ARGUMENT_TINTS = 4
_HUES = (18, 222, 150, 285, 48, 190, 330, 95)
_MEANINGS = {
    "Comparison": "contrasts or concedes",
    "Contingency": "explains or conditions",
    "Expansion": "adds or elaborates",
    "Temporal": "orders in time",
}


def _number(argument: int) -> str:
    return f'<span class="number a{argument % _ARGUMENT_TINTS}">{argument + 1}</span>'


def _text(record: Record, codes: dict[str, str]) -> str:
    parts = []
    for argument, pieces in groupby(stretches(record), key=lambda stretch: stretch.argument):
        inner = "".join(
            f'<b class="connective {codes[name]}">{escape(text)}</b>' if name else escape(text)
            for text, _, name in pieces
        )
        if argument is not None:
            inner = f'<span class="argument a{argument % _ARGUMENT_TINTS}" data-n="{argument + 1}">{inner}</span>'
        parts.append(inner)
    return "".join(parts)


def _relation(relation: Record, codes: dict[str, str]) -> str:
    name, *finer = map(escape, relation["sense"].split("."))
    span = relation["connective"]
    cue = f"<b>“{escape(visible(span['text']))}”</b>" if span else "<i>implicit</i>"
    return (
        f'<li class="{codes[sense_class(relation)]}">{_number(relation["arg1"])}{_number(relation["arg2"])}'
        f'<span class="class">{name}</span><span class="sense">{" › ".join(finer)}</span>{cue}'
        f'<span class="score" title="The model\'s probability">{relation["score"]:.2f}</span></li>'
    )


def render_posts(records: Iterable[Record], classes: Sequence[str]) -> str:
    codes = {name: f"c{index}" for index, name in enumerate(classes)}
    posts = []
    for record in records:
        found = sorted({f"has-{codes[sense_class(relation)]}" for relation in record["relations"]})
        relations = "".join(_relation(relation, codes) for relation in record["relations"])
        if "error" in record:
            found, relations = ["skipped"], f"<li><i>skipped: {escape(visible(record['error']))}</i></li>"
        about = [f"#{visible(record['id'])}", *(f"{name}: {cell}" for name, cell in kept_fields(record))]
        posts.append(
            f'<article class="{" ".join(found) or "has-none"}"><div>'
            f'<div class="about">{escape(" · ".join(about))}</div><p class="text">{_text(record, codes)}</p></div>'
            f"<ul>{relations or '<li><i>no relation</i></li>'}</ul></article>\n"
        )
    return "".join(posts)


def _card(code: str, name: str, meaning: str, texts: int, parsed: int, detail: str) -> str:
    share = texts / max(parsed, 1)
    return (
        f'<label class="card {code}"><input type="radio" name="class" value="{code}"{" checked" * (code == "all")}>'
        f'<b>{escape(name)}</b><span class="meaning">{meaning}</span>'
        f'<span class="share"><big>{share:.0%}</big> {_count(texts, "text")}</span>'
        f'<span class="bar"><span style="width:{share:.1%}"></span></span><span class="detail">{detail}</span></label>'
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def report_frame(counts: Counts, classes: Sequence[str], title: str) -> tuple[str, str]:
    """What goes before and after the posts. A form scopes the buttons, so that a notebook can hold many reports."""
    parsed = counts.texts - counts.skipped
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    codes = [f"c{index}" for index in range(len(classes))]
    for index, code in enumerate([*codes, "none"]):
        chosen = f'.discre .cards:has(input[value="{code}"]:checked) + .posts'
        style += f"{chosen} article:not(.has-{code}){{display:none}}"
        if code != "none":
            style += f"{chosen} li:not(.{code}){{opacity:.4}}.discre .{code}{{--hue:{_HUES[index % len(_HUES)]}}}\n"

    kinds = f"{counts.explicit:,} explicit<br>{counts.relations - counts.explicit:,} implicit"
    cards = [_card("all", "All", _count(counts.relations, "relation"), parsed, parsed, kinds)]
    for code, name in zip(codes, classes, strict=True):
        types: dict[str, int] = {}
        for sense, count in counts.senses.items():
            if len(path := sense.split(".")) > 1 and path[0] == name:
                types[path[1]] = types.get(path[1], 0) + count
        common = sorted(types.items(), key=lambda item: (-item[1], item[0]))[:3]
        detail = "<br>".join(f"{count:,} {escape(kind)}" for kind, count in common)
        cards.append(_card(code, name, _MEANINGS.get(name, ""), counts.texts_by_class[name], parsed, detail))
    cards.append(_card("none", "None", "no relation found", parsed - counts.texts_with_relations, parsed, ""))

    remarks = ["Each card gives the share of texts with that class, and its commonest relations. Click one to filter."]
    if counts.skipped:
        remarks.append(f"{_count(counts.skipped, 'row')} could not be parsed, and the shares leave them out.")
    if counts.texts > MOST_POSTS:
        remarks.append(f"The cards count all {counts.texts:,} texts; the list shows the first {MOST_POSTS:,}.")
    heading = "Discourse relations" + (f" in {escape(visible(title))}" if title else "")
    top = (
        f'<form class="discre" autocomplete="off"><style>{style}</style><h1>{heading}</h1>'
        f'<p class="remark">{" ".join(remarks)}</p>'
        f'<div class="cards" role="radiogroup" aria-label="Class">{"".join(cards)}</div><div class="posts">\n'
    )
    return top, "</div></form>"


def page_frame(counts: Counts, classes: Sequence[str], title: str, facts: dict[str, Any]) -> tuple[str, str]:
    top, bottom = report_frame(counts, classes, title)
    head = (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">"
        f'<meta name="discre" content="{escape(json.dumps(facts))}">'
        f'<title>{escape(visible(title)) or "Discourse relations"}</title></head><body style="margin:0">\n'
    )
    return head + top, bottom + "</body></html>\n"
