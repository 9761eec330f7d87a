"""The bundled default model."""

from pathlib import Path

import pytest
from transformers import pipeline

from modeling_discre import DEFAULT_CHECKPOINT, load_parser
from tests.models.constructions import CONSTRUCTIONS, found_and_right
from tests.models.linker.test_accurate import found
from tests.models.linker.test_network import test_records_keep_the_contract, test_results_do_not_depend_on_the_batch  # noqa: F401
from tests.models.plain_sentences import FLOORS, right_by_kind, right_claims
from tests.models.shared.test_pipeline import (  # noqa: F401 (what holds for DiscRE's checkpoint holds for this one)
    test_a_given_pair,
    test_a_long_document_is_read_to_its_end,
    test_threads_change_neither_the_results_nor_pytorchs_settings,
)


@pytest.fixture(scope="module")
def parser():
    return load_parser()


def test_it_is_the_default_everywhere_and_is_small(parser):
    loaded = parser, pipeline("discourse-relations"), load_parser("fast")
    assert {each.model.name_or_path for each in loaded} == {DEFAULT_CHECKPOINT}
    assert sum(file.stat().st_size for file in Path(DEFAULT_CHECKPOINT).iterdir()) <= 40_000_000


def test_it_finds_altlex_and_whole_arguments(parser):
    why, both = parser(["It rained. That is why we left.", "If it rains and the bus is late, we will stay at home."])
    assert found(why) == [("AltLex", "Contingency.Cause.Result", "It rained.", "That is why we left.")]
    condition = "Contingency.Condition.Arg2-as-cond"
    assert ("Explicit", condition, "we will stay at home.", "If it rains and the bus is late,") in found(both)


def test_a_text_in_windows_has_the_connectives_and_vector_size_of_one_reading(parser):
    text, narrow = "We stayed in because it rained. If it snows, we will ski. " * 100, load_parser()
    narrow.processor.longest_text = 3000
    whole, windowed = ([r["connective"] for r in p(text)["relations"] if r["connective"]] for p in (parser, narrow))
    assert windowed == whole and len(whole) == 200
    assert narrow.embed(text).shape == parser.embed(text).shape


def test_two_words_for_one_relation_give_it_once(parser):
    records, vectors = parser.embed_relations("We finished the last exam and then we drove straight to the beach")
    assert [r["sense"] for r in records[0]["relations"]] == ["Temporal.Asynchronous.Precedence"] and len(vectors) == 1


def test_unlike_sentences_lose_their_implicit_relation():
    parser, text = load_parser(), "My laptop died. I lost the whole draft."
    assert [relation["sense"] for relation in parser(text)["relations"]] == ["Contingency.Cause.Result"]
    parser.model.config.least_likeness = 1  # so that these two count as far apart
    assert parser(text)["relations"] == []


def test_the_judge_is_not_asked_about_a_purpose():
    parser = load_parser()
    parser.model.config.judge_bias = -20  # so that it would deny any relation
    purpose, cause = parser(["We went to town to buy bread.", "My laptop died. I lost the whole draft."])
    assert [r["sense"] for r in purpose["relations"]] == ["Contingency.Purpose.Arg2-as-goal"]
    assert purpose["relations"][0]["type"] == "Implicit" and cause["relations"] == []


def test_the_short_way_to_records_gives_those_of_the_whole_output(parser):
    texts = ["We went to town to buy bread. It was shut.", "I used to run", "So tired. The baby cried all night", "Hi"]
    short, whole = (list(map(found, records)) for records in (parser(texts), parser.embed_relations(texts)[0]))
    assert short == whole and any(short)


def test_a_question_for_a_cause_states_none(parser):
    questions = ["What made you leave your job?", "What caused the fire?", "Who made you do it?"]
    assert [record["relations"] for record in parser(questions)] == [[], [], []]


def test_a_past_habit_states_no_purpose(parser):
    assert [record["relations"] for record in parser(["I used to run", "Congress used to get things done"])] == [[], []]


@pytest.mark.parametrize("kind", CONSTRUCTIONS)
def test_constructions_are_told_from_their_look_alikes(parser, kind):
    found, right = found_and_right(parser, kind)
    assert found == right


def test_plain_sentences_of_each_kind_come_out_right(parser):
    assert right_by_kind(parser) >= FLOORS and right_claims(parser) >= 10
