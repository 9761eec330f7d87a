import io
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from rich.console import Console

from modeling_discre.runs import parse_corpus
from modeling_discre.view import Report

HOSTILE = '<script>alert(1)</script> but <img src=x onerror="alert(2)"> &amp; </style>'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def classes(self, name):
        return [attributes["class"] for tag, attributes in self.tags if tag == name]


def test_markup_stays_text_in_the_page(parser):
    parse_corpus([{"id": HOSTILE, "text": HOSTILE, HOSTILE: HOSTILE}], "a.html", keep="all")
    Report(parser([HOSTILE]), title=HOSTILE).save("b.html")
    for name, copies in (("a.html", 4), ("b.html", 3)):
        page = Page(Path(name).read_text(encoding="utf-8"))
        assert page.text.count(HOSTILE) == copies
        assert not {"script", "img", "link"} & {tag for tag, _ in page.tags}
        assert not any(key in ("src", "href") or key.startswith("on") for _, found in page.tags for key in found)


def test_the_page_has_a_summary_and_a_filter_for_each_class(parser, write_posts):
    write_posts(["a because b because c", "a but b. c", "hi", "d because e"])
    parse_corpus("posts.csv", "a.html", batch_size=3)
    page = Page(Path("a.html").read_text(encoding="utf-8"))
    assert page.classes("article") == ["has-c1", "has-c0 has-c2", "has-none", "has-c1"]
    assert re.search(r"Contingency\D+50% 2 texts3 Cause", page.text)
    filters = [found["value"] for tag, found in page.tags if tag == "input"]
    assert filters == ["all", "c0", "c1", "c2", "c3", "none"]
    for code in filters[1:]:
        assert f'[value="{code}"]:checked) + .posts article:not(.has-{code}){{display:none}}' in page.text


def test_a_notebook_shows_the_same_rendering(parser):
    texts = ["a because b", "hi"]
    parse_corpus([{"text": text} for text in texts], "a.html")
    assert Report(parser(texts))._repr_html_() in Path("a.html").read_text(encoding="utf-8")
    with pytest.raises(ValueError, match="records, not texts"):
        Report(texts)


def test_a_page_of_too_many_posts_counts_them_all_and_says_so(parser):
    summary = parse_corpus(({"text": "hi"} for _ in range(10_500)), "a.html", batch_size=3000)
    html = Path("a.html").read_text(encoding="utf-8")
    assert html.count("<article") == 10_000
    assert "count all 10,500 texts" in html and "first 10,000" in summary.notes[0]


def test_the_terminal_colours_arguments_and_obeys_nothing_in_a_post(parser):
    console = Console(file=io.StringIO(), force_terminal=True, color_system="standard", width=200)
    (record,) = parser(["[bold]hi[/bold] :smile: \x1b[2J\x9b31m because \x1b]0;title\x07"])
    console.print(Report({**record, "id": "\x1b[5m", "[red]": "\x08"}))
    drawn = console.file.getvalue()
    plain = re.sub(r"\x1b\[[\d;]*m", "", drawn)
    assert "[1] [bold]hi[/bold] :smile: ␛[2J\ufffd31m [2] because ␛]0;title␇" in plain
    assert "#␛[5m  [red]: ␈" in plain
    assert '[1] [2]  Contingency.Cause.Reason  "because"  0.70' in plain
    assert "\x1b[36m[bold]hi" in drawn and "\x1b[1;4;33mbecause" in drawn
