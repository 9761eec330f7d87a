import json
import random
import re
from pathlib import Path

import pytest

from dataset_scripts.causal_passages import WRITTEN, passage_row
from tests import models
from training.linker.labelled import Wording, cause_and_effect, labelled_passage
from training.linker.passages import Passage
from training.linker.rewording import reworded, under_another_claim, with_synonym
from training.linker.strangers import strangers
from training.linker.typing_noise import retyped


def letters(text):
    return re.sub(r"\W", "", text.lower())


def causes(passage):
    """Without a signal that stands in the middle of its part, since a variation may swap that."""

    def words(start, end, signal):
        return letters("".join(passage.text[place] for place in range(start, end) if place not in range(*signal)))

    causal = (gold for gold in passage.relations if gold.claim)
    return {tuple(words(*span, gold.anchor) for span in cause_and_effect(gold)) for gold in causal}


@pytest.fixture(scope="module")
def rows():
    return list(map(json.loads, WRITTEN.read_text(encoding="utf-8").splitlines()))


@pytest.fixture(scope="module")
def written(rows):
    return [labelled_passage(passage_row(row, row)) for row in rows[::9]]


@pytest.mark.parametrize("vary", [retyped, with_synonym, reworded, under_another_claim])
def test_a_variation_keeps_each_cause_with_its_effect(written, vary):
    rng = random.Random(0)
    single = [passage for passage in written if len(passage.relations) == 1]
    changed = [(old, new) for old in single if (new := vary(old, rng)) and new.text != old.text]
    assert len(changed) > 40
    for old, new in changed:
        assert causes(new) == causes(old), (old.text, new.text)
        assert all(not new.text[cut].isspace() for cut in new.cuts)


def test_strangers_keep_their_own_causes_and_have_none_between_them(written):
    known, joined = set().union(*map(causes, written)), list(strangers(written, random.Random(0)))
    assert len(joined) > 100 and all(passage.cuts for passage in joined)
    assert set() < set().union(*map(causes, joined)) <= known


def test_causal_wording_is_left_open_in_a_corpus_that_doesnt_mark_it(written):
    passage = Wording(written).left_open(Passage("The game was off due to rain"))
    assert [passage.text[slice(*span)] for span in passage.unknown] == ["due to"]


def test_a_so_that_opens_a_unit_and_a_to_among_marked_purposes_are_not_left_open(written):
    wording, passage = Wording(written), Passage("So I used to be so tired that I slept")
    assert [passage.text[slice(*span)] for span in wording.left_open(passage).unknown] == ["to", "so"]
    assert [passage.text[slice(*span)] for span in wording.left_open(passage, has_purposes=True).unknown] == ["so"]


def test_no_written_text_is_one_of_the_test_cases(rows):
    files = Path(models.__path__[0], "cases").glob("*.jsonl")
    cases = {letters(json.loads(line)["text"]) for file in files for line in file.read_text("utf-8").splitlines()}
    assert len(cases) > 100 and cases.isdisjoint(letters(row["text"]) for row in rows)
