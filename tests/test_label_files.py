"""Marks reach the right file, and a fault loses none that were saved."""

import sys
from pathlib import Path

import pytest

from evals_lie import EvalError, calibrate, label
from evals_lie.labels.labelling import Labelling
from evals_lie.marks import Mark
from evals_lie.tables.labels import fingerprint

from support import edit, write

ROWS = [{"id": f"r{n}", "answer": f"a{n}", "verdict": "pass"} for n in range(4)]


def mark(labelling, number, new):
    row = labelling.rows[number - 1]
    assert labelling.save(number, fingerprint(row), Mark.of(row), new)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on a file's size")
@pytest.mark.parametrize("room", [1, 5, 14, 300])
@pytest.mark.parametrize("name", ["labels.csv", "labels.jsonl"])
def test_a_full_disk_leaves_the_earlier_labels_whole(name, room):
    import resource

    labelling = Labelling(write("a.jsonl", ROWS), labels=name)
    mark(labelling, 1, Mark(True))
    before, limits = Path(name).read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + room, limits[1]))
    try:
        with pytest.raises(EvalError, match="disk has room"):
            mark(labelling, 2, Mark(False, 'é, "so" ' * 100))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert Path(name).read_bytes() == before
    mark(labelling, 3, Mark(False))
    assert calibrate("a.jsonl", labels=name).matrix == (1, 0, 1, 0)


def test_an_edit_that_cannot_be_read_yet_is_not_written_over():
    labelling = Labelling(path := write("a.jsonl", ROWS))
    edit(path, '"a3"', '"half an edit')
    for _ in range(2):
        with pytest.raises(EvalError):
            mark(labelling, 1, Mark(True))
    assert "half an edit" in path.read_text()


def test_what_another_run_took_back_stays_taken_back():
    one, two = (Labelling(write("a.jsonl", ROWS), labels="l.csv") for _ in range(2))
    mark(one, 1, Mark(False, "hasty", ("rude",)))
    mark(two, 2, Mark(True))
    mark(one, 1, Mark())
    assert two.save(1, fingerprint(two.rows[0]), Mark(), Mark(True))
    assert Mark.of(Labelling(Path("a.jsonl"), labels="l.csv").rows[0]) == Mark(True)


def test_the_terminal_keeps_a_note_that_came_meanwhile():
    browser = Labelling(path := write("a.jsonl", ROWS[:1]))
    assert label(path, ask=lambda row: mark(browser, 1, Mark(note="odd")) or True) == 1
    assert Mark.of(Labelling(path).rows[0]) == Mark(True, "odd")


def test_modes_that_differ_only_in_case_are_one():
    path = write("a.csv", "answer,failure_modes\na,Rude\nb,rude; late\nc,RUDE; rude\n")
    labelling = Labelling(path)
    assert [len(rows) for rows in labelling.modes().values()] == [3, 1]
    labelling.rename("rude", "curt")
    assert path.read_text() == "answer,failure_modes\na,curt\nb,curt; late\nc,curt\n"


def labelled_run(answer="a{}", **given):
    """Four rows that the judge passed. The first is labelled as a failure."""
    rows = [row | {"answer": answer.format(n)} for n, row in enumerate(ROWS)]
    labelling = Labelling(write("data/a.jsonl", rows), **given)
    mark(labelling, 1, Mark(False, "hasty", ("rude",)))
    mark(labelling, 2, Mark(True))
    calibrate("data/a.jsonl", out="runs/v1.json", **given)
    return Path("runs/v1.json").absolute()


@pytest.mark.parametrize("labels", [None, "labels.csv"])
def test_a_correction_in_a_run_reaches_the_file_that_the_label_came_from(
    labels, monkeypatch
):
    run = labelled_run(labels=labels)
    with monkeypatch.context() as elsewhere:
        elsewhere.chdir("data")
        mark(Labelling(run), 1, Mark(True, blind=False))
    for report in (calibrate("data/a.jsonl", labels=labels), calibrate(run)):
        assert report.matrix == (2, 0, 0, 0)
        assert any("not blind" in caution for caution in report.cautions)
    assert Mark.of(Labelling(run).rows[0]) == Mark(True, blind=False)

    mark(Labelling(Path("data/a.jsonl"), labels=labels), 2, Mark(False, "later"))
    assert Mark.of(Labelling(run).rows[1]) == Mark(False, "later")


def test_a_correction_passes_through_a_run_of_a_run_and_past_reasoning():
    labelled_run("<think>hm</think>a{}", labels="l.csv")
    options = {"judge": lambda row: True, "labels": "l.csv"}
    calibrate("data/a.jsonl", out="v2.json", **options)
    calibrate("v2.json", out="v3.json")
    mark(Labelling(Path("v3.json")), 1, Mark(True))
    assert calibrate("data/a.jsonl", **options).matrix == (2, 0, 0, 0)


def test_rows_from_python_still_get_their_correction():
    mark(Labelling(write("a.jsonl", ROWS), labels="l.csv"), 1, Mark(False))
    calibrate(ROWS, labels="l.csv", out="run.json")
    mark(Labelling(Path("run.json")), 1, Mark(True))
    assert calibrate(ROWS, labels="l.csv").matrix == (1, 0, 0, 0)


def test_a_mark_that_cannot_reach_its_source_says_so(caplog):
    run = labelled_run(labels="l.csv")
    edit("data/a.jsonl", '"a0"', '"a new answer"')
    before = Path("l.csv").read_bytes()
    mark(Labelling(run), 1, Mark(True))
    assert "1 answer changed since" in caplog.text
    assert Path("l.csv").read_bytes() == before

    Path("l.csv").unlink()
    mark(Labelling(run), 2, Mark(False))
    assert "l.csv is gone" in caplog.text and not Path("l.csv").exists()
    assert calibrate(run).matrix == (1, 0, 1, 0)


def test_a_correction_is_not_put_in_another_persons_name(caplog):
    lines = [ROWS[0] | {"label": "fail", "reviewer": name} for name in "abc"]
    before = write("a.jsonl", lines).read_bytes()
    calibrate("a.jsonl", out="run.json")
    mark(Labelling(Path("run.json")), 1, Mark(True))
    assert Path("a.jsonl").read_bytes() == before and "run.json alone" in caplog.text
    assert calibrate("run.json").matrix == (1, 0, 0, 0)


@pytest.mark.parametrize(("ours", "theirs"), [("{}", "{}.0"), ("{}.0", "{}")])
def test_a_label_joins_when_pandas_made_a_float_of_its_id(ours, theirs):
    rows = [row | {"id": ours.format(n)} for n, row in enumerate(ROWS)]
    lines = [{"id": theirs.format(n), "label": "fail"} for n in range(3)]
    lines.append({"id": ours.format(0), "label": "pass"})
    report = calibrate(rows, labels=write("labels.csv", lines))
    assert [row.label for row in report.rows] == [True, False, False, None]


def test_ids_that_differ_only_by_a_decimal_zero_keep_their_own_labels():
    rows = [ROWS[0] | {"id": name} for name in ("1", "1.0", "v2")]
    lines = [{"id": name, "label": "fail"} for name in ("1.0", "v2.0")]
    report = calibrate(rows, labels=write("labels.csv", lines))
    assert [row.label for row in report.rows] == [None, False, None]
