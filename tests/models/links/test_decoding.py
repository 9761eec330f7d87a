"""From the network's positions to spans. Each test writes the positions that a trained network would give."""

from modeling_discre.models.links.decoding import read_structure
from modeling_discre.models.links.tags import CONNECTIVE, OUTSIDE, PHRASE


def decoded(parser, text, cuts, kind, signal, arg1, arg2, *claim):
    """Each argument is its head, first and last word. Returns the units, and the link's signal, heads and wholes."""
    (document,) = parser.processor.prepare([text])

    def first(word):
        return int((document.ends > text.index(word)).argmax())

    def last(word):
        return int((document.ends >= text.index(word) + len(word)).argmax())

    pointers = [place for head, a, b in (arg1, arg2) for place in (first(head), first(a), last(b))]
    row = [kind, first(signal), last(signal), *pointers, *claim]
    structure, _ = read_structure(document, list(map(first, cuts)), [row])
    units = [text[slice(*unit)] for unit in structure.units]
    return units, [
        (link.connective and text[slice(*link.connective)], units[link.arg1], units[link.arg2])
        + (text[slice(*link.arg1_span)], text[slice(*link.arg2_span)])
        for link in structure.links
    ]


def test_a_condition_of_two_clauses_is_one_argument(parser):
    text = "If it rains and they left, we stay in"
    _, links = decoded(parser, text, ["and", "we"], CONNECTIVE, "If", ("stay", "we", " in"), ("rains", "If", "left"))
    assert links == [("If", "we stay in", "If it rains", "we stay in", "If it rains and they left,")]


def test_arguments_may_lie_apart(parser):
    text = "We won, says the coach. But they left."
    _, links = decoded(parser, text, ["says", "But"], CONNECTIVE, "But", ("won", "We", "won"), ("left", "But", "left"))
    assert links == [("But", "We won,", "But they left.", "We won,", "But they left.")]


def test_causal_wording_cuts_its_clause_and_takes_phrases(parser):
    text = "They say rain causes floods here"
    units, links = decoded(parser, text, [], PHRASE, "causes", ("rain",) * 3, ("floods", "causes", "floods"))
    assert units == ["They say rain", "causes floods here"]
    assert links == [("causes", *units, "rain", "causes floods")]


def test_a_cause_whose_effect_is_only_its_signal_is_no_link(parser):
    text, cause, asserted = "It rained. That is why we left", ("rained", "It", "rained"), 0
    link = text, ["That"], PHRASE, "That is why", cause
    assert decoded(parser, *link, ("why", "That", "why"), asserted)[1] == []
    assert len(decoded(parser, *link, ("left", "That", "left"), asserted)[1]) == 1


def test_an_implicit_link_needs_its_cut(parser):
    link = OUTSIDE, "We", ("left", "I", "left"), ("won", "We", "won")
    assert decoded(parser, "I left. We won", ["We"], *link)[1] == [(None, "I left.", "We won", "I left.", "We won")]
    assert decoded(parser, "I left. We won", [], *link) == (["I left. We won"], [])


def test_a_cut_moves_before_an_opening_quote(parser):
    link = OUTSIDE, "We", ("left", "I", "left"), ("won", "We", "won")
    units, links = decoded(parser, 'I left. "We won"', ["We"], *link)
    assert units == ["I left.", '"We won"'] and len(links) == 1
