"""One invented document, written in each corpus format."""

import csv
import json
from dataclasses import dataclass

TEXT = (
    "The café closed because rents rose. Owners, however, stayed calm. They had savings. "
    "If trade returns, they will reopen. The street is old."
)


@dataclass
class Sample:
    kind: str
    arg1: list[str]  # the pieces, as they stand in TEXT
    arg2: list[str]
    connective: str  # the inserted one, for an implicit relation
    senses: list[str]

    @property
    def signal(self):
        return [self.connective] if self.kind == "Explicit" else []


SAMPLES = [
    Sample("Explicit", ["The café closed"], ["rents rose"], "because", ["Contingency.Cause.Reason"]),
    Sample("Explicit", ["rents rose"], ["Owners,", ", stayed calm"], "however", ["Comparison.Contrast"]),
    Sample(
        "Implicit", ["stayed calm"], ["They had savings"], "inasmuch as", ["Contingency.Cause", "Expansion.Conjunction"]
    ),
    Sample("Explicit", ["they will reopen"], ["trade returns"], "If", ["Contingency.Condition"]),
    Sample("EntRel", ["they will reopen"], ["The street is old"], "", []),
]
PAIRS = [  # what a model should get for the Explicit and Implicit relations
    ("The café closed", "because rents rose"),
    ("rents rose", "Owners, however, stayed calm"),
    ("stayed calm", "They had savings"),
    ("they will reopen", "If trade returns"),
]


def spans(pieces, text=TEXT):
    return [[text.index(piece), text.index(piece) + len(piece)] for piece in pieces]


def span_list(pieces, text=TEXT):
    return ";".join(f"{start}..{end}" for start, end in spans(pieces, text))


def columns(width, cells):
    return [cells.get(position, "") for position in range(width)]


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def pipe_line(sample, section=23):
    cells = {0: sample.kind, 1: f"{section:02}", 2: "01", 3: span_list(sample.signal), 5: "".join(sample.signal)}
    cells |= {8 if sample.signal else 9: sample.connective.lower(), **dict(enumerate(sample.senses, 11))}
    cells |= {22: span_list(sample.arg1), 24: " ".join(sample.arg1)}
    cells |= {32: span_list(sample.arg2), 34: " ".join(sample.arg2)}
    return "|".join(columns(48, cells))


def write_pipe(folder, samples=SAMPLES, section=23):
    lines = "".join(pipe_line(sample, section) + "\n" for sample in samples)
    return write(folder / f"{section:02}" / f"wsj_{section:02}01.pipe", lines, "latin-1")


def write_pdtb2_csv(folder, samples=SAMPLES):
    parts = ["SpanList", "GornList", "Trees", "RawText"]
    attribution = [f"Attribution_{name}" for name in ["Source", "Type", "Polarity", "Determinacy", *parts]]
    header = ["Relation", "Section", "FileNumber", *(f"Connective_{part}" for part in parts)]
    header += ["Connective_StringPosition", "SentenceNumber", "ConnHead", "Conn1", "Conn2", "ConnHeadSemClass1"]
    header += ["ConnHeadSemClass2", "Conn2SemClass1", "Conn2SemClass2", *attribution]
    header += [f"{argument}_{name}" for argument in ("Arg1", "Arg2") for name in parts + attribution]
    header += [*(f"{extra}_{part}" for extra in ("Sup1", "Sup2") for part in parts), "FullRawText"]
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "pdtb2.csv").open("w", newline="", encoding="latin-1") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        for sample in samples:
            cells = iter(pipe_line(sample).split("|"))
            added = {name: '(S "a",\nb)|||(NP c)' for name in header if name.endswith(("Trees", "FullRawText"))}
            writer.writerow([added[name] if name in added else next(cells) for name in header])
    return folder / "pdtb2.csv"


def pdtb3_line(sample, text=TEXT, width=34):
    cells = {0: sample.kind, 1: span_list(sample.signal, text), 7: sample.connective.lower()}
    cells |= {14: span_list(sample.arg1, text), 20: span_list(sample.arg2, text), **dict(enumerate(sample.senses, 8))}
    return "|".join(columns(width, cells))


def write_pdtb3(folder, samples=SAMPLES, name="23/wsj_2301", encoding="latin-1"):
    write(folder / "raw" / name, TEXT, encoding)
    return write(folder / "gold" / name, "".join(pdtb3_line(sample) + "\n" for sample in samples))


def write_conll(folder, samples=SAMPLES):
    def part(pieces, text=None):
        return {"RawText": text or " ".join(pieces), "CharacterSpanList": spans(pieces), "TokenList": []}

    rows = [
        {
            "Arg1": part(sample.arg1),
            "Arg2": part(sample.arg2),
            "Connective": part(sample.signal, sample.connective),
            "DocID": "wsj_2301",
            "ID": number,
            "Sense": sample.senses or [sample.kind],
            "Type": sample.kind,
        }
        for number, sample in enumerate(samples)
    ]
    return write(folder / "relations.json", "".join(json.dumps(row) + "\n" for row in rows))


def write_disrpt(folder, year=2025):
    header = ["doc", "unit1_toks", "unit2_toks", "unit1_txt", "unit2_txt", "dir", "rel_type", "orig_label", "label"]
    rows = [header]
    for sample, (arg1, arg2) in zip(SAMPLES, PAIRS, strict=False):
        first = TEXT.index(arg1) < TEXT.index(arg2)
        units = [arg1, arg2] if first else [arg2, arg1]
        label = ";".join(sample.senses).lower()
        rows.append(["wsj_2301", "1-3", "4-6", *units, "1<2" if first else "1>2", sample.kind.lower(), label, "causal"])
    if year < 2025:
        rows = [row[:6] + row[7:] for row in rows]
    return write(folder / "sample.rels", "".join("\t".join(row) + "\n" for row in rows))


def write_table(folder):
    rows = [
        f'"{" ".join(sample.arg1)}","{arg2}",{";".join(sample.senses)},{sample.kind},{sample.connective * implicit}\n'
        for sample, (_, arg2) in zip(SAMPLES, PAIRS, strict=False)
        for implicit in [sample.kind == "Implicit"]
    ]
    return write(folder / "mine.csv", "Arg1,Arg2,Label,Type,Connective\n" + "".join(rows))


def _pcc_tokens(tag, *numbers):
    return f"<{tag}s>" + "".join(f'<{tag} id="{number}"/>' for number in numbers) + f"</{tag}s>"


_PCC_WORDS = "Weil es regnet , bleibe ich . Schön ist das nicht ."
PCC = f"""<?xml version='1.0' encoding='UTF-8'?>
<?relations relSet="pdtb3"?>
<discourse>
<tokens>{"".join(f'<token id="{number}">{word}</token>' for number, word in enumerate(_PCC_WORDS.split(), 1))}</tokens>
<relations>
<relation pdtb3_sense="Contingency.Cause.Reason" type="explicit">
{_pcc_tokens("connective_token", 1)}{_pcc_tokens("int_arg_token", 2, 3)}{_pcc_tokens("ext_arg_token", 5, 6, 7)}
</relation>
<relation pdtb3_sense="Comparison.Concession.Arg2-as-denier" type="implicit">
<connective_tokens><implicit_connective>aber</implicit_connective></connective_tokens>
{_pcc_tokens("ext_arg_token", 5, 6, 7)}{_pcc_tokens("int_arg_token", 8, 9, 10, 11, 12)}
</relation>
</relations>
</discourse>
"""

WRITERS = {
    "PDTB 2 pipe": write_pipe,
    "PDTB 2 CSV": write_pdtb2_csv,
    "PDTB 3": write_pdtb3,
    "CoNLL-2016": write_conll,
    "DISRPT": write_disrpt,
    "table": write_table,
}
