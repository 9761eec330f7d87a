"""The bundled adapter over its real encoder, which is downloaded if the Hub's cache lacks it."""

import pandas as pd
import pytest

from modeling_discre import load_parser
from modeling_discre.study import causes


@pytest.fixture(scope="module")
def accurate():
    try:
        return load_parser("accurate")
    except OSError as error:
        if "could not be downloaded" not in str(error):
            raise
        pytest.skip("roberta-base can't be downloaded")


def found(record):
    return [(r["type"], r["sense"], r["arg1_span"]["text"], r["arg2_span"]["text"]) for r in record["relations"]]


def test_it_finds_what_no_connective_signals(accurate):
    bus, why = accurate(["My bus broke down again. I missed the whole meeting.", "It rained. That is why we left."])
    result = "Contingency.Cause.Result"
    assert found(bus) == [("Implicit", result, "My bus broke down again.", "I missed the whole meeting.")]
    assert found(why) == [("AltLex", result, "It rained.", "That is why we left.")]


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
