import json
import os
from unittest import mock

import pytest

from discre_cli.main import main
from modeling_discre import load_parser
from modeling_discre.evaluation import score_parser
from modeling_discre.formats.corpora import read_corpus
from tests.sample_corpora import PAIRS, SAMPLES, WRITERS, write, write_pipe


@pytest.fixture(scope="module")
def parser():
    return load_parser()


@pytest.fixture
def evaluate(capsys):
    def run(*arguments):
        with mock.patch.dict(os.environ), pytest.raises(SystemExit) as end:  # the command sets log levels
            main(["evaluate", *map(str, arguments)])
        return end.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize("name", WRITERS)
def test_json_scores_in_every_format(evaluate, parser, tmp_path, name):
    WRITERS[name](tmp_path)
    code, out, _ = evaluate(tmp_path, "--json")
    scores = json.loads(out)
    classes = [record["relations"][0]["sense"].split(".")[0] for record in parser(PAIRS)]
    hits = [any(s.startswith(name) for s in sample.senses) for name, sample in zip(classes, SAMPLES, strict=False)]
    assert (code, scores["relations"], scores["corpus_format"]) == (0, 4, name)
    assert scores["level1"]["accuracy"] == sum(hits) / 4
    assert 0 < scores["level1"]["macro_f1"] <= 1
    assert (scores["explicit"]["relations"], scores["implicit"]["relations"]) == (3, 1)


def test_the_readable_report_and_its_notes(evaluate, tmp_path):
    file = write_pipe(tmp_path)
    file.write_bytes(file.read_bytes().replace(b"Comparison.Contrast", b"[red]Mystery"))
    code, out, err = evaluate(file)
    assert code == 0
    assert "unknown sense '[red]Mystery' (1)" in err
    for part in ("3 relations (PDTB 2 pipe)", "Not scored: 1 EntRel", "Level 2, implicit", "Contingency.Cause"):
        assert part in out


def test_a_table_of_posts(evaluate, tmp_path):
    table = write(tmp_path / "tweets.csv", "text,classes\nI skipped the gym cuz my knee hurts,Contingency\nHello,\n")
    scores = json.loads(evaluate(table, "--json")[1])
    assert (scores["posts"], scores["explicit"]["micro_f1"], scores["connectives"]) == (2, 1, None)
    assert "2 posts" in evaluate(table)[1]


def test_errors_have_no_traceback(evaluate, tmp_path):
    file = write_pipe(tmp_path)
    code, out, err = evaluate(file, "--model", tmp_path / "absent")
    assert (code, out) == (1, "") and "is not a checkpoint" in err
    file.write_bytes(file.read_bytes() + b"Explicit|23|01|cut short\n")
    assert evaluate(file) == (1, "", f"Error: {file}, line 6: 4 columns, where PDTB 2 has 48.\n")


def test_an_inserted_connective_changes_nothing_that_the_model_sees(parser, tmp_path):
    relations = read_corpus(write_pipe(tmp_path)).relations
    changed = [relation | {"inserted_connective": "meanwhile"} for relation in relations]
    assert score_parser(parser, changed) == score_parser(parser, relations)


def test_tokenised_text_is_read_as_ordinary_text(parser):
    tokenised, ordinary = parser.embed(
        [
            ("I ca n't come , it 's late .", "but we 'll see ( maybe ) , wo n't we ?"),
            ("I can't come, it's late.", "but we'll see (maybe), won't we?"),
        ]
    )
    assert tokenised == pytest.approx(ordinary, abs=1e-5)
