"""Prose is read by paragraph, and a transcript by turn. All the examples are invented."""

import gzip
import io
import textwrap
import zipfile
from pathlib import Path

import docx
import openpyxl
import pandas as pd
import pypdf
import pyreadstat
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from modeling_discre.formats.posts import Columns, PostReader
from modeling_discre.formats.tables import ReadOptions

PARAGRAPHS = [
    "The ferry did not leave the harbour that morning because the wind had turned in the night, and the "
    "captain would not risk the old engine. Nobody on the quay was surprised.",
    "We waited in the shed where the nets were kept until the light began to fail over the far side of the bay, "
    "but no word came from the office. Then we walked home along the wall.",
]
TURNS = [
    ("Ana Ruiz", "00:00:03", "Why did you leave?"),
    ("Bo", "00:01:08", "We met at 10:30 and I left because it rained."),
    ("Ana Ruiz", "00:01:15", "But you came back."),
]
TRANSCRIPTS = {
    "teams.vtt": "WEBVTT\n\nNOTE made today\n\nf1/9-0\n00:00:03.000 --> 00:00:05.000\n<v Ana Ruiz>Why did\n"
    "you leave?</v>\n\nf1/9-1\n00:01:08.000 --> 00:01:10.000 align:start\n"
    "<v.loud Bo>We met at 10:30 <i>and</i> I left</v>\n\n"
    "00:01:12.000 --> 00:01:13.000\n[Laughter]\n\n00:01:13.000 --> 00:01:15.000\n<v Bo>because it&#32;rained.</v>\n\n"
    "0:1:15.0 --> 0:1:16.0\n<v Ana Ruiz>But you came back.</v>\n",
    "labelled.srt": "1\n00:00:03,000 --> 00:00:05,000\n[Ana Ruiz]: Why did you leave?\n\n"
    "2\n00:01:08,000 --> 00:01:10,000\nBo: We met at 10:30\n\n"
    "3\n00:01:10,000 --> 00:01:11,000\n{\\an8}and I left\nbecause it rained.\n\n"
    "4\n00:01:15,000 --> 00:01:16,000\nAna Ruiz: But you came back.\n",
    "otter.txt": "Choir\nTue, Mar 05, 2024 10:00AM • 32:10\n\nSUMMARY KEYWORDS\nrain, left\n\nSPEAKERS\nAna Ruiz, "
    "Bo\n\nAna Ruiz  0:03  \nWhy did you leave?\n\n"
    "Bo  1:08  \nWe met at 10:30\n\nBo  1:12\nand I left because it rained.\n\n"
    "Ana Ruiz  1:15  \nBut you came back.\n\nTranscribed by https://otter.ai\n",
    "teams.txt": "Interview-20240305_100000-Meeting Recording\nMarch 5, 2024, 10:00AM\n2m 6s\n\n"
    "Ana Ruiz started transcription\n\nAna Ruiz   0:03\nWhy did you leave?\n\nBo   1:08\nWe met at 10:30\n"
    "and I left because it rained.\n\nAna Ruiz   1:15\nBut you came back.\n\nAna Ruiz stopped transcription\n",
    **{
        name: "".join(form.format(*turn) for turn in TURNS)
        for name, form in {
            "old teams.txt": "{1}.0 --> {1}.900\n{0}\n{2}\n",
            "teams voices.txt": "{1}.0 --> {1}.900\n<v {0}>{2}</v>\n\n",
            "zoom captions.txt": "[{0}] {1}\n{2}\n\n",
            "zoom chat.txt": "{1}\t{0}:\t{2}\n",
            "rev.txt": "{0} ({1}):\n{2}\n\n",
            "rev inline.txt": "{0} ({1}): {2}\n\n",
            "stamped.txt": "[{1}] {0}: {2}\n",
            "word.txt": "{1} {0}\n{2}\n",
            "one line.txt": "{0}   {1} {2}\n",
        }.items()
    },
}


def save(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def texts(source, **options):
    return [text for posts in PostReader(source, None, ReadOptions(**options)) for text in posts.texts]


def turns(source, **options):
    (posts,) = PostReader(source, Columns(keep=("author", "time")), ReadOptions(**options))
    return [(*kept, text) for kept, text in zip(posts.kept, posts.texts, strict=True)]


def word(name, paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(name)
    return name


def pdf(name, pages):
    with PdfPages(name) as file:
        for lines in pages:
            figure = Figure((8, 11))
            for number, line in enumerate(lines):
                figure.text(0.1, 0.9 - number * 0.02, line)
            file.savefig(figure)
    return name


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_a_transcript_is_a_row_per_turn(name):
    assert turns(save(name, TRANSCRIPTS[name])) == TURNS
    assert turns(save("from windows", TRANSCRIPTS[name].replace("\n", "\r\n").encode("utf-16"))) == TURNS


def test_a_transcript_in_word_or_as_one_document():
    blocks = ["\n" + block for block in TRANSCRIPTS["teams.txt"].split("\n\n")]
    assert turns(word("a.docx", blocks)) == TURNS
    assert texts(save("a.vtt", TRANSCRIPTS["teams.vtt"]), format="document") == ["\n\n".join(t[2] for t in TURNS)]
    assert len(texts(save("a.txt", TRANSCRIPTS["stamped.txt"]), format="text")[0].split(": ")) == 2


def test_a_typed_interview_and_who_is_who_across_files():
    typed = (
        "Interview 4\nPlace: Leeds\n\nMara: Why?\nP1: It rained\nso I left.\nMara: And then?\nP1: Home: it was dry.\n"
    )
    assert [(who, text) for who, _, text in turns(save("a.txt", typed))] == [
        ("Mara", "Why?"),
        ("P1", "It rained so I left."),
        ("Mara", "And then?"),
        ("P1", "Home: it was dry."),
    ]
    (posts,) = PostReader(["a.txt", save("b.txt", typed)])
    assert len(set(posts.writers)) == 3
    assert texts(save("c.txt", "Q: Why?\nA: It rained."), format="transcript") == ["Why?", "It rained."]
    with pytest.raises(ValueError, match="no lines that start a turn"):
        texts(save("d.txt", "hello"), format="transcript")


def test_captions_without_names():
    cues = [
        ("00.000", "02.000", " \nwe<00:00:00.500><c> left</c>"),
        ("02.000", "02.010", "we left\n "),
        ("02.010", "04.000", "we left\nfor one reason: it rained."),
        ("09.000", "10.000", "Later it cleared.\n- Did it?"),
    ]
    content = "WEBVTT\nKind: captions\n\n" + "".join(f"00:00:{a} --> 00:00:{b}\n{text}\n\n" for a, b, text in cues)
    assert texts(save("a.vtt", content)) == ["we left for one reason: it rained.", "Later it cleared.", "Did it?"]
    assert texts(save("empty.vtt", "WEBVTT\n")) == []


@pytest.mark.parametrize("width", [45, 60, 72, 100])
@pytest.mark.parametrize(("between", "indent"), [("\n\n", ""), ("\r\n\r\n", ""), ("\n", "    ")])
def test_wrapped_prose_is_a_row_per_paragraph(width, between, indent):
    content = between.join(textwrap.fill(text, width, initial_indent=indent) for text in PARAGRAPHS * 2)
    assert texts(save("a.txt", content)) == PARAGRAPHS * 2
    assert texts("a.txt", format="text") == content.splitlines()


@pytest.mark.parametrize("width", [45, 72])
@pytest.mark.parametrize("end", ["\n\n", "\r\r\n"])
def test_double_spaced_prose_is_a_row_per_paragraph(width, end):
    content = "\n\n".join(textwrap.fill(text, width) for text in PARAGRAPHS * 2)
    assert texts(save("a.txt", content.replace("\n", end))) == PARAGRAPHS * 2


@pytest.mark.parametrize("stamp", ["9:41 AM", "3/14/2024 1:45 PM", "Yesterday 16:02"])
def test_a_chat_copied_from_teams(stamp):
    content = "".join(f"[{stamp}] {name}\n{text}\n\n" for name, _, text in TURNS)
    assert turns(save("a.txt", content)) == [(name, None, text) for name, _, text in TURNS]


def test_words_split_at_line_ends_are_mended():
    content = "We stayed in be-\ncause a well-\nknown part-\ntime cook, a part-time Anglo-\n"
    content += "Irish one, had short-\nand long-term plans."
    mended = (
        "We stayed in because a well-known part-time cook, a part-time Anglo-Irish one, had short- and long-term plans."
    )
    assert texts(save("a.txt", content), format="paragraphs") == [mended]


def test_unwrapped_paragraphs_and_gutenberg_s_licence():
    assert texts(save("a.txt", "\n\n".join(PARAGRAPHS))) == PARAGRAPHS
    edge = "*** {} OF THE PROJECT GUTENBERG EBOOK FERRY ***"
    parts = ["Title: Ferry", edge.format("START"), *map(textwrap.fill, PARAGRAPHS), edge.format("END"), "Licence"]
    assert texts(save("b.txt", "\n\n".join(parts))) == PARAGRAPHS


def test_what_could_be_lines_or_a_paragraph_is_put_to_the_user():
    save("a.txt", "We went to the coast on Sunday with the dog\nbut it rained.\n")
    with pytest.raises(ValueError, match="--format text or --format paragraphs"):
        texts("a.txt")


@pytest.mark.parametrize(
    "lines",
    [
        [f"i left the party at {hour} because the room was too cold" for hour in range(30)],
        [f"We left the party at {hour} because the room was too cold." for hour in range(30)],
        ["BREAKING: the bridge is shut", "Update: it is open", "Me: no way", "so glad", "RT @a: hi", "RT @b: ho"],
        ["See you at 10:30", "ok", "Lunch At 12:30", "fine", "or never"],
        ["From: Ana", "To: Bo", "Come early", "From: Bo", "To: Ana", "I can't"],
        ["John 3:16 is on every sign", "Mark 4:2 is not"],
        "\n\n".join(f"i left the party at {hour} because the room was too cold" for hour in range(30)).split("\n"),
        ["Good morning.", "", "It rained.", "", "We left."],
    ],
)
def test_posts_stay_a_row_per_line(lines):
    assert texts(save("a.txt", "\n".join(lines))) == lines


def test_word_with_tables_and_tracked_changes():
    document = docx.Document()
    changes = (
        "<w:ins {0}><w:r><w:t>early</w:t></w:r></w:ins>",
        "<w:del {0}><w:r><w:delText>late</w:delText></w:r></w:del>",
    )
    document.add_paragraph("We left ")._p.extend(parse_xml(change.format(nsdecls("w"))) for change in changes)
    document.add_paragraph()
    document.add_table(1, 1).cell(0, 0).text = "In a cell"
    document.sections[0].header.paragraphs[0].text = "A running head"
    document.save("a.docx")
    assert texts("a.docx") == ["We left early", "In a cell"]
    assert texts(save("piped", gzip.compress(Path("a.docx").read_bytes())), format="document") == [
        "We left early\n\nIn a cell"
    ]


def test_rtf_with_an_emoji_and_under_word_s_old_extension():
    content = r"{\rtf1\ansi We left \u-10179?\u-8702?\par\par Caf\'e9\par}"
    assert texts(save("a.rtf", content)) == texts(save("a.doc", content)) == ["We left 😂", "Café"]


def test_a_pdf_s_sentences_go_on_over_lines_and_pages():
    first, second = (textwrap.wrap(text, 60) for text in PARAGRAPHS)
    pages = [["Ferry notes", "", *first, "", *second[:2], "", "1"], ["Ferry notes", "", *second[2:], "", "2"]]
    assert texts(pdf("a.pdf", pages)) == PARAGRAPHS
    locked = pypdf.PdfWriter("a.pdf")
    locked.encrypt("secret")
    locked.write("locked.pdf")
    cut = save("cut.pdf", Path("a.pdf").read_bytes()[:300])
    for name, cause in ((pdf("scan.pdf", [[]]), "OCR"), ("locked.pdf", "encrypted"), (cut, "damaged")):
        with pytest.raises(ValueError, match=f"{name}.*{cause}"):
            texts(name)


@pytest.mark.parametrize(("name", "write"), [("a.sav", pyreadstat.write_sav), ("a.dta", pyreadstat.write_dta)])
def test_spss_and_stata(name, write):
    frame = pd.DataFrame({"id": [7.0, 8.0], "text": ["Café, " + PARAGRAPHS[0] * 2, ""], "arm": [1, 2]})
    write(frame, name, variable_value_labels={"arm": {1: "control"}})
    (posts,) = PostReader(name, Columns(keep=("arm",)))
    assert (posts.ids, posts.texts, posts.kept) == ([7, 8], list(frame.text), [["control"], [2]])
    with pytest.raises(ValueError, match="damaged"):
        texts(save(name, Path(name).read_bytes()[:150]))


def test_a_table_without_a_header_row_gets_no_advice_about_one():
    pyreadstat.write_sav(pd.DataFrame({"q1": ["It rained so we left"], "q2": ["no"]}), "a.sav")
    with pytest.raises(ValueError, match=r"--text-column 'q1'\.$"):
        texts("a.sav")


def test_a_folder_of_documents_is_read_but_a_table_s_codebook_is_not():
    save("study/b.txt", "Two"), word("study/a.docx", ["One"])
    assert texts("study") == ["One", "Two"]
    save("study/c.csv", "text\nThree\n")
    assert texts("study") == ["Two", "Three"]


def swollen(source, part, marker):
    """The archive with 30 MB of one letter in a part."""
    file = io.BytesIO()
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(marker, b"a" * 30_000_000) if name == part else old.read(name))
    return file.getvalue()


def test_what_swells_past_the_limit_is_refused():
    book = openpyxl.Workbook()
    book.active.append(["text"])
    book.save("plain.xlsx")
    line, lines = (gzip.compress(unit * 1_000_000) * 30 for unit in (b"a", b"a\n"))
    writer, content = pypdf.PdfWriter(pdf("plain.pdf", [["Hello"]])), pypdf.generic.DecodedStreamObject()
    content.set_data(b" " * 30_000_000)
    writer.pages[0].replace_contents(content.flate_encode(1))
    writer.write("a.pdf")
    refused = [
        ("a.pdf", None),
        (save("a.docx", swollen(word("plain.docx", ["HERE"]), "word/document.xml", b"HERE")), None),
        (save("a.xlsx", swollen("plain.xlsx", "xl/worksheets/sheet1.xml", b"sheetData")), None),
        (save("a.txt.gz", line), None),
        (save("a.jsonl.gz", gzip.compress(b'{"text": "') + line), None),
        (save("b.txt.gz", lines), "document"),
    ]
    for name, form in refused:
        with pytest.raises(ValueError, match=f"{name} swells past the size limit"):
            texts(name, format=form)
    (posts,) = PostReader("a.txt.gz", max_chars=30_000_000)
    assert len(posts.texts[0]) == 30_000_000
    assert len(texts(save("c.txt.gz", gzip.compress(b"a" * 99_999 + b"\n") * 300))) == 300


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.doc", b"\xd0\xcf\x11\xe0" + bytes(500), "Save it as .docx"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + bytes(500), "password-protected"),
        ("a.zip", b"PK\x05\x06" + bytes(18), "Unpack it"),
        ("a.csv", b"\x89PNG\r\n\x1a\n" + bytes(50), "image/png"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_refused_with_the_cure(name, content, cause):
    with pytest.raises(ValueError, match=cause):
        texts(save(name, content))


def test_a_transcript_without_times_whose_names_stand_alone_or_in_a_table():
    said = [("Ana", "Why?"), ("Bo Li", "It rained."), ("Ana", "And then?"), ("Bo Li", "Nothing")]
    document = docx.Document()
    table = document.add_table(0, 2)
    for turn in said:
        for cell, text in zip(table.add_row().cells, turn, strict=True):
            cell.text = text
    document.save("a.docx")
    for name in ("a.docx", save("a.txt", "".join(f"{who}\n{text}\n\n" for who, text in said))):
        assert turns(name) == [(who, None, text) for who, text in said]
