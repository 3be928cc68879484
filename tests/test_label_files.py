"""Marks reach the right file, and a fault loses none that were saved."""

import sys
from pathlib import Path

import pytest
from labelled import marks

from evals_lie import EvalError, calibrate, label
from evals_lie.labels.labelling import Labelling
from evals_lie.marks import Mark, fingerprint

from support import edit, write

ROWS = [{"id": f"r{n}", "answer": f"a{n}", "verdict": "pass"} for n in range(4)]


def opened(path, **reading):
    return Labelling(Path(path), reading)


def mark(labelling, number, new):
    row = labelling.cases[number - 1]
    assert labelling.save(number, fingerprint(row), Mark.on(row), new)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on a file's size")
@pytest.mark.parametrize("room", [1, 5, 14, 300])
@pytest.mark.parametrize("name", ["labels.csv", "labels.jsonl"])
def test_a_full_disk_leaves_the_earlier_labels_whole(name, room):
    import resource

    labelling = opened(write("a.jsonl", ROWS), labels=name)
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
    labelling = opened(write("a.jsonl", ROWS), labels="l.jsonl")
    mark(labelling, 1, Mark(True))
    edit("l.jsonl", '"pass"', '"half an edit')
    before = Path("l.jsonl").read_bytes()
    for _ in range(2):
        with pytest.raises(EvalError):
            mark(labelling, 2, Mark(True))
    assert Path("l.jsonl").read_bytes() == before


def test_what_another_run_took_back_stays_taken_back():
    one, two = (opened(write("a.jsonl", ROWS), labels="l.csv") for _ in range(2))
    mark(one, 1, Mark(False, "hasty", ("rude",)))
    mark(two, 2, Mark(True))
    mark(one, 1, Mark())
    assert two.save(1, fingerprint(two.cases[0]), Mark(), Mark(True))
    assert Mark.on(opened(Path("a.jsonl"), labels="l.csv").cases[0]) == Mark(True)


def test_the_terminal_keeps_a_note_that_came_meanwhile():
    browser = opened(path := write("a.jsonl", ROWS[:1]))
    assert label(path, ask=lambda row: mark(browser, 1, Mark(note="odd")) or True) == 1
    assert Mark.on(opened(path).cases[0]) == Mark(True, "odd")


def test_modes_that_differ_only_in_case_are_one():
    path = write("a.csv", "answer,failure_modes\na,Rude\nb,rude; late\nc,RUDE; rude\n")
    labelling = opened(path)
    assert [len(rows) for rows in labelling.modes().values()] == [3, 1]
    labelling.rename("rude", "curt")
    assert [m.modes for m in marks().values()] == [
        ("curt",),
        ("curt", "late"),
        ("curt",),
    ]


def labelled_run(answer="a{}", **given):
    """Four rows that the judge passed. The first is labelled as a failure."""
    rows = [row | {"answer": answer.format(n)} for n, row in enumerate(ROWS)]
    labelling = opened(write("data/a.jsonl", rows), **given)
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
        mark(opened(run), 1, Mark(True, blind=False))
    for report in (calibrate("data/a.jsonl", labels=labels), calibrate(run)):
        assert report.matrix == (2, 0, 0, 0)
        assert any("not blind" in caution for caution in report.cautions)
    assert Mark.on(opened(run).cases[0]) == Mark(True, blind=False)

    mark(opened(Path("data/a.jsonl"), labels=labels), 2, Mark(False, "later"))
    assert Mark.on(opened(run).cases[1]) == Mark(False, "later")


def test_a_correction_passes_through_a_run_of_a_run_and_past_reasoning():
    labelled_run("<think>hm</think>a{}", labels="l.csv")
    options = {"judge": lambda row: True, "labels": "l.csv"}
    calibrate("data/a.jsonl", out="v2.json", **options)
    calibrate("v2.json", out="v3.json")
    mark(opened(Path("v3.json")), 1, Mark(True))
    assert calibrate("data/a.jsonl", **options).matrix == (2, 0, 0, 0)


def test_rows_from_python_still_get_their_correction():
    mark(opened(write("a.jsonl", ROWS), labels="l.csv"), 1, Mark(False))
    calibrate(ROWS, labels="l.csv", out="run.json")
    mark(opened(Path("run.json")), 1, Mark(True))
    assert calibrate(ROWS, labels="l.csv").matrix == (1, 0, 0, 0)


def test_a_mark_on_a_run_does_not_pass_to_a_newer_answer():
    run = labelled_run(labels="l.csv")
    edit("data/a.jsonl", '"a0"', '"a new answer"')
    mark(opened(run), 1, Mark(True))
    assert "r0" not in marks("data/a.jsonl", labels="l.csv")

    Path("l.csv").unlink()
    mark(opened(run), 2, Mark(False))
    assert not Path("l.csv").exists()
    assert calibrate(run).matrix == (1, 0, 1, 0)


def test_a_correction_is_not_put_in_another_persons_name():
    lines = [ROWS[0] | {"label": "fail", "reviewer": name} for name in "abc"]
    before = write("a.jsonl", lines).read_bytes()
    calibrate("a.jsonl", out="run.json")
    mark(opened(Path("run.json")), 1, Mark(True))
    assert Path("a.jsonl").read_bytes() == before
    assert calibrate("run.json").matrix == (1, 0, 0, 0)


@pytest.mark.parametrize(("ours", "theirs"), [("{}", "{}.0"), ("{}.0", "{}")])
def test_a_label_joins_when_pandas_made_a_float_of_its_id(ours, theirs):
    rows = [row | {"id": ours.format(n)} for n, row in enumerate(ROWS)]
    lines = [{"id": theirs.format(n), "label": "fail"} for n in range(3)]
    lines[0] = {"id": ours.format(0), "label": "pass"}
    report = calibrate(rows, labels=write("labels.csv", lines))
    assert [row.label for row in report.rows] == [True, False, False, None]


def test_ids_that_differ_only_by_a_decimal_zero_keep_their_own_labels():
    rows = [ROWS[0] | {"id": name} for name in ("1", "1.0", "v2")]
    lines = [{"id": name, "label": "fail"} for name in ("1.0", "v2.0")]
    report = calibrate(rows, labels=write("labels.csv", lines))
    assert [row.label for row in report.rows] == [None, False, None]
