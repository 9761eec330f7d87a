"""The Potsdam Commentary Corpus's `connectives/` files: XML with a document's tokens, and relations over them."""

from itertools import accumulate
from pathlib import Path
from xml.etree import ElementTree

from .lines import CorpusError, located
from .schema import Corpus, Spans

_PARTS = {"arg1": "ext_arg_token", "arg2": "int_arg_token", "connective": "connective_token"}


def read_pcc(path: Path, corpus: Corpus) -> None:
    """Add a document's relations to the corpus. Its text is its tokens joined by spaces."""
    try:
        root = ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        raise CorpusError(f"{path} is not well-formed XML ({error}).") from error
    tokens = {token.get("id"): token.text or "" for token in root.iter("token")}
    text = " ".join(tokens.values())
    starts = accumulate((len(word) + 1 for word in tokens.values()), initial=0)
    places = {key: (start, start + len(word)) for (key, word), start in zip(tokens.items(), starts, strict=False)}
    document = corpus.add_text(path.stem, text)

    for number, relation in enumerate(root.iter("relation"), 1):
        with located(path, number, "relation"):
            spans = {part: _spans(relation, tag, places) for part, tag in _PARTS.items()}
            arg1, arg2, connective = (" ".join(text[start:end] for start, end in spans[part]) for part in _PARTS)
            corpus.add(
                document,
                relation.attrib["type"],
                arg1,
                arg2,
                [relation.get("pdtb3_sense", "")],
                arg1_spans=spans["arg1"],
                arg2_spans=spans["arg2"],
                connective=connective,
                connective_spans=spans["connective"],
                head=relation.findtext(".//implicit_connective") or connective.lower(),
            )


def _spans(relation: ElementTree.Element, tag: str, places: dict[str | None, tuple[int, int]]) -> Spans:
    """The characters of a relation's tokens of one kind, with neighbours joined."""
    keys = {token.get("id") for token in relation.iter(tag)}
    if unknown := keys - places.keys():
        raise ValueError(f"there is no token {unknown.pop()}")
    spans: Spans = []
    for start, end in sorted(places[key] for key in keys):
        if spans and spans[-1][1] + 1 == start:
            spans[-1][1] = end
        else:
            spans.append([start, end])
    return spans
