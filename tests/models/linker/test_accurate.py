"""The bundled adapters over their real encoders, which are downloaded if the Hub's cache lacks them."""

import pandas as pd
import pytest

from modeling_discre import load_parser
from modeling_discre.study import causes
from tests.models.constructions import CONSTRUCTIONS, found_and_right
from tests.models.plain_sentences import FLOORS, right_by_kind, right_claims


def real(name):
    try:
        return load_parser(name)
    except OSError as error:
        if "could not be downloaded" not in str(error):
            raise
        pytest.skip(f"the encoder of {name} can't be downloaded")


@pytest.fixture(scope="module")
def accurate():
    return real("accurate")


def found(record):
    return [(r["type"], r["sense"], r["arg1_span"]["text"], r["arg2_span"]["text"]) for r in record["relations"]]


def test_it_finds_what_no_connective_signals(accurate):
    bus, why = accurate(["My bus broke down again. I missed the whole meeting.", "It rained. That is why we left."])
    result = "Contingency.Cause.Result"
    assert found(bus) == [("Implicit", result, "My bus broke down again.", "I missed the whole meeting.")]
    assert found(why) == [("AltLex", result, "It rained.", "That is why we left.")]


@pytest.mark.parametrize("kind", sorted(CONSTRUCTIONS.keys() - {"an infinitive"}))  # a limit in docs/models.md
def test_constructions_are_told_from_their_look_alikes(accurate, kind):
    given, right = found_and_right(accurate, kind)
    assert given == right


def test_a_condition_covers_both_of_its_clauses(accurate):
    relations = found(accurate("If it rains and the bus is late, we will stay at home."))
    condition = "Contingency.Condition.Arg2-as-cond"
    assert ("Explicit", condition, "we will stay at home.", "If it rains and the bus is late,") in relations


def test_causal_wording_gives_cause_and_effect(accurate):
    texts = ["Smoking causes cancer", "The match was cancelled because of the rain"]
    table = causes(pd.DataFrame({"text": texts}), model=accurate)
    assert table[["cause", "effect"]].values.tolist() == [
        ["Smoking", "cancer"],
        ["the rain", "The match was cancelled"],
    ]


def test_plain_sentences_of_each_kind_come_out_right(accurate):
    assert right_by_kind(accurate) >= FLOORS and right_claims(accurate) >= 10


@pytest.mark.parametrize("name", ["fast", "accurate", "multilingual"])
def test_thanks_state_no_cause(name):
    thanks = ["Thanks for coming everyone!", "Thank you for the lovely card", "@user thanks for sharing this"]
    assert [record["relations"] for record in real(name)(thanks)] == [[], [], []]


def test_multilingual_reads_other_languages_and_scripts():
    because = {
        "weil": "Wir blieben zu Hause, weil es regnete.",
        "perché": "Siamo rimasti a casa perché pioveva.",
        "因为": "我们待在家里，因为外面在下雨。",
        "क्योंकि": "हम घर पर रहे क्योंकि बारिश हो रही थी।",
    }
    for connective, record in zip(because, real("multilingual")(list(because.values())), strict=True):
        signals = [(r["connective"]["text"], r["sense"]) for r in record["relations"] if r["connective"]]
        assert signals == [(connective, "Contingency.Cause.Reason")]
