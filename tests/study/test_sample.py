import pandas as pd
import pytest
from openpyxl import load_workbook

from modeling_discre.formats.corpora import read_examples
from modeling_discre.runs import parse_corpus
from modeling_discre.study import compare, sample
from modeling_discre.train.task import make_task
from tests.study.test_compare import one

pytestmark = pytest.mark.usefixtures("parser")


def filled(sheet):
    """The person agrees with the model, but reads a cause where it found an Expansion."""
    return sheet.assign(label=sheet["predicted"].replace("Expansion", "contingency"))


def test_a_sample_is_seeded_and_covers_each_class_and_group(posts):
    sheet = sample(posts, by="arm", size=40)
    assert sheet["group"].value_counts().between(19, 21).all() and sheet["id"].is_unique
    assert sheet.groupby("stratum")["stratum_size"].first().to_dict() == {
        **{"a / Comparison": 12, "a / Contingency": 60, "a / none": 48},
        **{"b / Comparison": 12, "b / Contingency": 12, "b / Expansion": 60, "b / none": 36},
    }
    parse_corpus(posts, "saved.csv", keep="arm")
    pd.testing.assert_frame_equal(sheet, sample("saved.csv", by="arm", size=40))
    assert set(sheet["id"]) != set(sample(posts, by="arm", size=40, seed=1)["id"])
    with pytest.raises(ValueError, match="too small for 7 combinations"):
        sample(posts, by="arm", size=5)


def test_the_sheet_corrects_a_difference_that_the_model_made(posts):
    found = compare(posts, "report.html", by="arm", checked=filled(sample(posts, by="arm", size=80)))

    def value(measure, outcome="Contingency", **fields):
        return one(found.table, measure=measure, outcome=outcome, **fields).estimate

    assert value("precision", group="b") == 1 and value("precision", "Expansion", group="b") == 0
    assert value("recall", group="a") == 1 and value("recall", group="b") == pytest.approx(1 / 6)
    assert value("corrected_share", group="b") == pytest.approx(0.6)
    assert value("share", result="difference") == pytest.approx(0.4)
    assert value("corrected_share", result="difference") == pytest.approx(-0.1)
    assert "the sheet's labels don't settle Contingency.Cause, Contingency.Condition" in found.notes[0]
    assert "sample of 80 posts" in found.methods


def test_finer_labels_settle_causes(posts):
    sheet = sample(posts, by="arm", size=40)
    found = compare(posts, by="arm", checked=sheet.assign(label=sheet["predicted"].replace("Contingency", "reason")))
    assert one(found.checks, measure="corrected_share", group="a").estimate == pytest.approx(0.5)


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_a_filled_file_goes_to_compare_and_to_train(posts, discre, name):
    pd.DataFrame([post | {"text": f"=1 {post['text']}"} for post in posts]).to_csv("posts.csv", index=False)
    assert "Wrote 60 posts" in discre("sample", "posts.csv", "--by", "arm", "-n", 60, "-o", name).err
    arguments = "compare", "posts.csv", "--by", "arm", "--checked", name, "-o", "table.csv"
    assert "`label` is empty in 60 of its 60 rows" in discre(*arguments, status=1).err
    sheet = filled(pd.read_csv(name) if name.endswith("csv") else pd.read_excel(name))
    sheet.loc[sheet["label"] == "Comparison", "label"] = "Comparison; temporal"
    if name.endswith("csv"):  # as a German Excel saves it, sorted
        sheet.sort_values("text").to_csv(name, sep=";", index=False, encoding="cp1252")
    else:
        book = load_workbook(name)
        assert book.active["B2"].data_type == "s" and book.active.column_dimensions["G"].hidden
        for line, label in enumerate(sheet["label"], 2):
            book.active.cell(line, 3, label)
        book.save(name)
    discre(*arguments)
    table = pd.read_csv("table.csv")
    assert one(
        table, measure="corrected_share", outcome="Temporal", group="a", result="group"
    ).estimate == pytest.approx(0.1)
    task = make_task(read_examples(name))
    assert [label.title() for label in task.labels] == ["Comparison", "Contingency", "Temporal"] and task.multi_label
    assert len(task.train.inputs + task.dev.inputs) == 60 and task.train.inputs[0].startswith("=1 I ran")
    assert "would be lost" in discre("sample", "posts.csv", "-o", name, status=1).err


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda s: s.assign(label=s["label"].where(s.index < 30)), r"empty in 10 of its 40 rows \(row 32"),
        (lambda s: s.assign(label=s["label"].where(s.index != 3, "yes")), "row 5: 'yes' is not a label"),
        (lambda s: s.drop(columns="key"), r"lacks the column\(s\) key"),
        (lambda s: pd.concat([s, s[:1]]), "one post in row 2 and row 42"),
        (lambda s: s[s["stratum"] != "b / none"], "stand for 204 of the 240 posts"),
        (lambda s: s.assign(design="d0"), "drawn from other posts"),
        (lambda s: s.assign(sheet_version=2), "Upgrade"),
    ],
)
def test_a_spoiled_sheet_is_refused(posts, spoil, message):
    sheet = spoil(filled(sample(posts, by="arm", size=40)))
    with pytest.raises(ValueError, match=message):
        compare(posts, by="arm", checked=sheet)


def test_a_sheet_that_was_cut_short_is_reweighted(posts):
    found = compare(posts, by="arm", checked=filled(sample(posts, by="arm", size=80))[:50])
    assert one(found.checks, measure="corrected_share", outcome="Contingency", group="b").estimate == pytest.approx(0.6)
    assert any(note.startswith("30 drawn row(s) are not in the sheet") for note in found.notes)
