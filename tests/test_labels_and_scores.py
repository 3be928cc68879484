"""Labels are used for what they are: picked, disputed, rare, or set against a score."""

import json
import random
from pathlib import Path
from statistics import fmean

import pytest
from runs import marked
from sklearn.metrics import roc_auc_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from evals_lie import EvalError, calibrate, check, stats
from evals_lie.analysis.calibration import Calibration
from evals_lie.analysis.statistics import kappa_interval
from evals_lie.run import load_run

from support import cli, cli_json, public_data, write

VERDICTS = [{"id": 1, "verdict": "pass"}, {"id": 2, "verdict": "fail"}]
SCORES = [("pass", s) for s in (0.9, 0.8, 0.8, 0.4)] + [
    ("fail", s) for s in (0.8, 0.3, 0.1)
]


def table(*counts):
    marks = [(label, said) for label, said, times in counts for _ in range(times)]
    return [{"id": n, "label": a, "verdict": b} for n, (a, b) in enumerate(marks)]


def marks(text, column="annotator"):
    """Each word is an id, a labeller and p, f or - for none."""
    words = {"p": "pass", "f": "fail", "-": ""}
    return [{"id": w[0], column: w[1:-1], "label": words[w[-1]]} for w in text.split()]


def nq301():
    lines = (public_data("nq301") / "answers.jsonl").read_text("utf-8").splitlines()
    return list(map(json.loads, lines))


@pytest.mark.parametrize("column", ["labelled_by", "Annotator", "reviewer", "rater_id"])
def test_the_majority_labels_a_row(column):
    labels = write("labels.csv", marks("1Af 1Bf 1Cp 2Ap 2Bp 2Cf", column))
    found = calibrate(VERDICTS, labels=labels).to_dict()
    assert (found["agreement"], found["unused"]) == (0, [])
    expected = {"count": 3, "agreement": 1 / 3, "kappa": -1 / 3, "pairs": 6}
    assert found["labellers"].pop("ties") == []
    assert found["labellers"] == pytest.approx(expected)


@pytest.mark.parametrize("apart", [True, False])
@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("1Af 1Af 1af 1Bp 1Cp", True),  # Nobody votes twice.
        ("1Af 1Bf 1Cp 1Ap", True),
        ("1Af 1Bp 1A-", True),
        ("1Ap 1Bf", None),
        ("1Ap 1Bp 1f", False),  # As a correction on the labelling page is saved.
        ("1Ap 1Bp 1f 1-", True),
        ("1f 1Ap 1Bp", True),
    ],
)
def test_each_labellers_latest_mark_counts(text, label, apart):
    lines = marks(f"{text} 2Af 2Bf")
    if apart:
        rows = [row | {"label": "fail"} for row in VERDICTS]
        report = calibrate(rows, labels=write("labels.csv", lines))
    else:
        report = calibrate([line | {"verdict": "pass"} for line in lines])
    assert [row.label for row in report.rows] == [label, False]
    assert report.to_dict()["labellers"]["ties"] == ["1"] * (label is None)
    assert any("tie: 1" in caution for caution in report.cautions) == (label is None)


@pytest.mark.parametrize("apart", [True, False])
def test_a_flag_names_the_labellers_column(apart):
    lines = marks("1Af 1Bf 1Cp 2Ap 2Bp 2Cf", "who")
    lines = [line | {"labelled_by": "a person"} for line in lines]
    rows = VERDICTS if apart else [line | {"verdict": "pass"} for line in lines]
    labels = write("labels.csv", lines) if apart else None
    report = calibrate(rows, labels=labels, columns={"annotator": "who"})
    assert [row.label for row in report.rows] == [False, True]


def test_the_latest_mark_goes_by_its_time():
    lines = marks("1Af 1Ap 1Bf")
    for line, day in zip(lines, (9, 1, 5), strict=True):
        line["labelled_at"] = f"2026-03-0{day}T10:00:00"
    assert calibrate(VERDICTS, labels=write("a.csv", lines)).rows[0].label is False


def test_lines_are_one_row_only_if_they_are_about_one_answer():
    first, second = marks("1Ap 1Bp"), marks("1Af 1Bp 1Cf")
    first[0] |= {"answer": "One.", "verdict": "pass"}
    second[0] |= {"answer": "Two.", "verdict": "fail"}
    found = calibrate(first + second).to_dict()
    assert (found["total"], found["tp"], found["tn"]) == (2, 1, 1)
    assert (found["labellers"]["pairs"], found["labellers"]["agreement"]) == (4, 0.5)


def test_labellers_who_always_tie_are_told_so():
    with pytest.raises(EvalError, match="labellers tie"):
        calibrate(VERDICTS, labels=write("labels.csv", marks("1Ap 1Bf")))


def test_three_labellers_get_fleiss_kappa():
    rng = random.Random(0)
    votes = [rng.choices("pf", [rng.random() ** 2, 0.3], k=3) for _ in range(40)]
    rows = [
        {"id": n, "reviewer": name, "label": vote == "p", "verdict": "pass"}
        for n, three in enumerate(votes)
        for name, vote in zip("ABC", three, strict=True)
    ]
    found = calibrate(rows).to_dict()
    known = fleiss_kappa(aggregate_raters(votes)[0])
    assert (found["total"], found["labellers"]["kappa"]) == (40, pytest.approx(known))
    assert "3 labellers" in cli("calibrate", write("a.csv", rows)).out


def test_nq301s_first_two_labellers_agree_as_computed():
    rows = [
        {"id": row["id"], "annotator": who, "label": mark, "verdict": "pass"}
        for row in nq301()
        for who, mark in zip("AB", row["annotators"], strict=False)
    ]
    found = calibrate(rows).to_dict()["labellers"]
    figures = found["pairs"], found["agreement"], found["kappa"]
    assert figures == pytest.approx((1482, 0.868421, 0.734571), abs=1e-6)


def test_the_auc_of_word_overlap_on_nq301_is_scikit_learns():
    def overlap(answer, gold):
        ours, theirs = set(answer.lower().split()), set(gold.lower().split())
        return len(ours & theirs) / len(ours | theirs)

    rows = [
        row | {"verdict": max(overlap(row["answer"], g) for g in row["gold_answers"])}
        for row in nq301()
    ]
    known = roc_auc_score(
        [r["label"] == "pass" for r in rows], [r["verdict"] for r in rows]
    )
    assert calibrate(rows, pass_at=0.3).to_dict()["auc"] == pytest.approx(known)


def test_scores_with_no_pass_mark_show_what_each_mark_would_do():
    file = write("a.csv", [{"label": a, "verdict": b} for a, b in SCORES])
    code, found = cli_json("calibrate", file)
    assert (code, found["auc"]) == (2, pytest.approx(10 / 12))
    assert {"pass_at": 0.4, "tpr": 1, "tnr": 2 / 3} in found["thresholds"]
    assert "--pass-at" in cli("calibrate", file).out
    assert found["raw_rate"] is found["corrected_rate"] is None
    for line in found["thresholds"]:
        chosen = calibrate(file, pass_at=line["pass_at"]).to_dict()
        assert (chosen["tpr"], chosen["tnr"]) == (line["tpr"], line["tnr"])


def test_a_judges_own_scores_are_ranked_and_saved(model):
    rows = [{"label": label, "answer": str(score)} for label, score in SCORES]
    model.by_prompt(lambda prompt: f"Fair.\n{prompt.split()[-1]}")
    for judge in (
        {"judge": lambda row: (float(row["answer"]), "why")},
        {"judge_prompt": write("prompt.txt", "Score {answer}")},
    ):
        report = calibrate(rows, pass_at=0.5, out="run.json", **judge)
        assert report.to_dict()["auc"] == pytest.approx(10 / 12)
        again = calibrate("run.json", columns={"verdict": "judge_score"}, pass_at=0.4)
        assert (report.matrix, again.matrix) == ((3, 1, 1, 2), (4, 0, 1, 2))


def test_lower_can_be_better():
    rows = [{"label": a, "answer": "a", "verdict": round(1 - b, 1)} for a, b in SCORES]
    assert "give --lower-is-better" in calibrate(rows, pass_at=0.2).cautions[0]
    code, found = cli_json(
        "calibrate", write("a.csv", rows), "--pass-at", 0.2, "--lower-is-better"
    )
    assert (code, found["tp"], found["tn"], found["auc"]) == (
        0,
        3,
        2,
        pytest.approx(10 / 12),
    )
    assert {"pass_at": 0.6, "tpr": 1, "tnr": 2 / 3} in found["thresholds"]
    asked = [{"question": "q", "answer": str(row["verdict"])} for row in rows]
    report = check(
        asked, judge=lambda r: r["answer"], pass_at=0.2, lower_is_better=True
    )
    assert report.tally.passed == 4


def test_with_lower_better_and_no_mark_only_0_passes():
    report = calibrate(table((1, 0, 3), (0, 1, 2)), lower_is_better=True)
    assert (report.matrix, report.to_dict()["unused"]) == ((3, 0, 0, 2), [])


def test_noise_sensitivity_is_never_read_upside_down():
    rows = [
        {"label": a, "noise_sensitivity(mode=relevant)": b}
        for a, b in (("pass", 0), ("fail", 0.7))
    ]
    how = {"columns": {"verdict": "noise_sensitivity(mode=relevant)"}, "pass_at": 0.2}
    with pytest.raises(EvalError, match="--lower-is-better"):
        calibrate(rows, **how)
    assert calibrate(rows, lower_is_better=True, **how).matrix == (1, 0, 0, 1)


# Of 1,000 rows, 900 are good. The judge passes 90% of those, and 20% of the bad.
BY_LABEL = table(
    (1, 1, 45), (1, 0, 5), (0, 1, 10), (0, 0, 40), ("", 1, 775), ("", 0, 125)
)
BY_VERDICT = table(
    (1, 1, 81), (0, 1, 2), (1, 0, 45), (0, 0, 40), ("", 1, 747), ("", 0, 85)
)


@pytest.mark.parametrize(
    ("rows", "way"), [(BY_LABEL, "label"), (BY_VERDICT, "verdict")]
)
def test_picked_labels_gate_only_with_the_right_correction(rows, way):
    command = "calibrate", write("a.csv", rows), "--min-pass", 0.77
    untold = cli(*command)
    assert untold.code == 2 and "--labels-chosen-by" in untold.out
    code, found = cli_json(*command, "--labels-chosen-by", way)
    assert (code, found["corrected_rate"]) == (0, pytest.approx(0.9))
    [skewed] = [note for note in found["cautions"] if "of the picked rows" in note]
    assert ("TPR" in skewed) == (way == "verdict")


def test_another_judges_scores_on_another_scale_are_refused():
    rows = [{"id": n, "label": a, "verdict": b} for n, (a, b) in enumerate(SCORES)]
    of_ten = [row | {"verdict": row["verdict"] * 10} for row in rows]
    with pytest.raises(EvalError, match="another scale"):
        calibrate(of_ten, pass_at=5, against=rows)
    calibrate(rows, pass_at=0.5, out="other.json")
    assert calibrate(of_ten, pass_at=5, against="other.json").against.better == 0


def test_the_rows_picked_for_tuning_still_count_in_the_rate():
    rows = [row | {"split": "test", "kind": "a"} for row in BY_LABEL]
    rows += [
        {"id": f"d{n}", "label": 0, "verdict": 0, "split": "dev", "kind": "a"}
        for n in range(200)
    ]
    report = calibrate(rows, split="test", labels_chosen_by="label", by="kind")
    assert report.corrected[0] == report.slices["a"].corrected[0] == pytest.approx(0.75)


def test_picked_labels_alone_give_no_rate():
    assert (
        calibrate(BY_LABEL[:100], labels_chosen_by="label", min_pass=0.1).exit_code == 2
    )
    with pytest.raises(EvalError, match="label or verdict"):
        calibrate(BY_LABEL, labels_chosen_by="hand")


def test_labels_picked_by_label_cover_and_random_ones_are_not_called_picked():
    rng, covered, accused = random.Random(0), [], []
    for _ in range(100):
        truth = [rng.random() < 0.8 for _ in range(300)]
        said = [rng.random() < (0.9 if good else 0.2) for good in truth]
        kinds = (
            [n for n in range(300) if truth[n] is kind][:25] for kind in (True, False)
        )
        picked, drawn = (
            [marked("", truth[n] if n in some else None, said[n]) for n in range(300)]
            for some in ({n for kind in kinds for n in kind}, range(50))
        )
        low, high = Calibration(picked, chosen_by="label").corrected[1]
        covered.append(low <= 0.8 <= high)
        accused.append(Calibration(drawn).to_dict()["labels_look_picked"])
    assert fmean(covered) >= 0.93 and fmean(accused) <= 0.02


@pytest.mark.parametrize(
    "chances", [(93, 2, 2.5, 2.5), (97, 1, 1.6, 0.4), (49, 1, 1, 49)]
)
def test_kappas_interval_covers_when_a_cell_is_rare(chances):
    rng, truth = random.Random(0), stats.kappa(*chances)
    draws = (rng.choices(stats.CELLS, chances, k=50) for _ in range(500))
    intervals = filter(None, (kappa_interval(draw, ()) for draw in draws))
    assert fmean(low <= truth <= high for low, high in intervals) >= 0.93


def test_a_few_large_groups_count_as_few_rows():
    rows = table(*[(*cell, 5) for cell in stats.CELLS] * 8, (1, 1, 30))
    rows = [row | {"task": max(row["id"] // 20, row["id"] - 152)} for row in rows]
    report = calibrate(rows, group="task")
    assert report.kappa_interval[1] - report.kappa_interval[0] > 0.8
    assert any("groups are uneven" in caution for caution in report.cautions)


def test_kappa_on_three_rows_is_vague():
    low, high = calibrate(table((1, 1, 47), (1, 0, 1), (0, 1, 2))).kappa_interval
    assert low < 0 and high > 0.8


@pytest.mark.parametrize(
    ("counts", "word"),
    [((16, 0, 4, 0), "pass"), ((2, 2, 3, 13), "fail"), ((15, 1, 1, 3), "")],
)
def test_a_judge_is_set_against_one_that_reads_nothing(counts, word):
    file = write(
        "a.csv",
        table(*((*cell, n) for cell, n in zip(stats.CELLS, counts, strict=True))),
    )
    out = cli("calibrate", file).out
    assert 'Always saying "pass"' in out
    assert (f'no better than always saying "{word}' in out) == bool(word)
    assert calibrate(file).to_dict()["always_pass_agreement"] == sum(counts[:2]) / 20


def test_a_saved_run_records_its_split_and_group():
    rows = [row | {"task": row["id"] // 2} for row in table((1, 1, 10), (0, 0, 10))]
    calibrate(rows, split="dev", group="task", out="run.json")
    assert load_run(Path("run.json")).options == {"split": "dev", "group": "task"}


def test_scores_with_no_pass_mark_say_that_no_run_was_saved():
    rows = [{"id": n, "verdict": n / 10, "label": n > 4} for n in range(2, 9)]
    unused = calibrate(rows, out="run.json").to_dict()["unused"]
    assert "--out" in [thing["name"] for thing in unused]
    assert not Path("run.json").exists()


@pytest.mark.parametrize("column", ["labelled_by", "labeled_by", "labeller"])
def test_a_new_answer_does_not_inherit_the_old_ones_labeller(column):
    row = {"question": "q", "answer": "old", "label": "pass", column: "first"}
    check([row | {"must_contain": "new"}], system=lambda _: "new", out="run.json")
    assert column not in load_run(Path("run.json")).cases[0].columns


@pytest.mark.parametrize(
    "second",
    [{}, *({"annotator": "B", c: "other"} for c in ("context", "reference", "Model"))],
)
def test_rows_that_only_share_an_answer_stay_apart(second):
    first = {"question": "?", "answer": "Yes", "verdict": "pass", "label": "pass"}
    first |= {"annotator": "A", "context": "one", "reference": "one", "Model": "one"}
    rows = write("a.csv", [first, first | {"label": "fail"} | second])
    assert [row.label for row in calibrate(rows).rows] == [True, False]


def test_a_run_of_the_test_split_offers_no_thresholds():
    rows = [{"id": n, "label": a, "verdict": b} for n, (a, b) in enumerate(SCORES)]
    rows = [row | {"split": "test", "score": row["verdict"]} for row in rows]
    assert calibrate(rows, pass_at=0.5).to_dict()["thresholds"]
    calibrate(rows, split="test", pass_at=0.5, out="run.json")
    again = calibrate("run.json", columns={"verdict": "score"}, pass_at=0.4).to_dict()
    assert again["auc"] and not again["thresholds"]


def test_a_lenient_judge_on_the_same_scale_is_compared():
    rows = [{"id": n, "label": a, "verdict": b} for n, (a, b) in enumerate(SCORES)]
    lenient = [row | {"verdict": 0.6 + row["verdict"] / 3} for row in rows]
    report = calibrate(rows, pass_at=0.5, against=lenient)
    assert report.against.better == 2 and "another scale" in " ".join(report.cautions)
    assert "scale" not in " ".join(calibrate(rows, pass_at=0.5, against=rows).cautions)


def test_the_other_judges_scale_is_doubted_though_this_one_gives_no_scores():
    rows = [{"id": n, "label": n % 2, "verdict": "pass"} for n in range(8)]
    of_100 = [row | {"verdict": 10 * row["id"] + 10} for row in rows]
    report = calibrate(rows, pass_at=4, against=of_100)
    assert "another scale" in " ".join(report.cautions)
    assert "scale" not in " ".join(calibrate(rows, against=rows).cautions)


def test_a_verdict_in_another_spelling_is_the_same_row():
    first, second = marks("1Ap 1Bp")
    rows = [first | {"verdict": "PASS"}, second | {"verdict": "true"}]
    assert calibrate(rows).to_dict()["total"] == 1
