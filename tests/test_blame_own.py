"""blame on the user's own RAG system: an export, or a function."""

import json
from pathlib import Path

import pytest

from evals_lie import EvalError, blame, check, compare

from servers import failure, verdict
from support import ROOT, cli, cli_json, public_data, run, write

EXAMPLE, EXPORTS = ROOT / "examples/rag-export.jsonl", ROOT / "tests/exports"
GOLD = "We are a small shop. Phones have a warranty of two years. Keep the receipt."
ASKED = {"question": "How long is the warranty on phones?", "reference": "two years"}
ROW = ASKED | {"answer": "Two years.", "contexts": [GOLD]}


def stages(report):
    return [case["blame"] for case in report.to_dict()["cases"]]


def test_an_export_with_gold_passages_and_verdicts_needs_no_model():
    code, found = cli_json("blame", EXAMPLE, "--by", "topic", "--mock")
    assert code == 1 and "source" not in found
    assert [(c["blame"], c["decided_by"]) for c in found["cases"]] == [
        (stage, "reference_contexts")
        for stage in ("pass", "generation", "retrieval", "pass")
    ]
    assert [(s["value"], s["total"], s["retrieval"]) for s in found["slices"]] == [
        ("loans", 2, 0),
        ("visits", 2, 1),
    ]


@pytest.mark.parametrize(
    ("reference", "contexts", "found"),
    [
        ("two years", ["Hello. " + GOLD + " Bye."], True),
        ("two years", ["warranty of **two years**. Keep"], True),
        ("two years", ["nes have a warranty of two years. Ke"], True),
        (
            "two years",
            ["Phones have a warranty of two", "years. Keep the receipt."],
            True,
        ),
        ("two years", ["We are a small shop. Phones have a warranty of"], False),
        ("two years", ["Laptops have a warranty of two years."], False),
        ("two years", ["Phones have a warranty of five years."], False),
        ("It is covered for two full years.", ["a warranty of two years."], True),
        ("It is covered for two full years.", ["We are a small shop."], False),
        ("It lasts two years, with a receipt.", ["a warranty of two years."], False),
        ("", ["Phones have a warranty of two years."], True),
        ("", ["Keep the receipt."], False),
    ],
)
def test_gold_passages_allow_for_cuts_and_not_for_lookalikes(
    reference, contexts, found
):
    row = {"reference": reference, "contexts": contexts, "reference_contexts": [GOLD]}
    assert bool(blame([ROW | row], retrieval_only=True)) is found


def test_gold_passages_in_a_script_with_no_spaces():
    row = {"question": "保修多久", "reference": "两年"}
    row["reference_contexts"] = ["我们是一家小店。手机的保修期为两年。请保留收据。"]
    rows = [row | {"contexts": [c]} for c in ("保修期为两年。请保", "我们是一家小店。")]
    assert blame(rows, retrieval_only=True).recall.value == 0.5


def test_a_judge_decides_what_nothing_else_can(model):
    model.by_prompt(lambda p: verdict("fail" if "Biscuit" in p else "pass"))
    done = cli("blame", write("q.jsonl", [ROW, ROW | {"contexts": ["Biscuit."]}]))
    assert "LUCKY 2:" in done.out and "retrieval by judge, answer by judge" in done.out
    assert "judge sees question, reference and context" in done.err
    assert "In 1 row, only a judge says that retrieval worked" in done.out
    assert len(model.prompts) == 4


def test_missing_is_unknown_and_empty_is_nothing_retrieved():
    row = ROW | {"verdict": "fail"}
    report = blame([row | {"contexts": None}, row | {"contexts": []}])
    assert (stages(report), report.source) == (["unknown", "retrieval"], {})


def test_errors_are_never_passes(model):
    model.says(failure(403, "flagged"))
    rows = [ROW | {"verdict": "pass"}, ROW | {"verdict": "error", "contexts": []}]
    assert stages(blame(rows)) == ["unknown", "unknown"]
    assert blame(rows[:1], retrieval_only=True).exit_code == 2


@pytest.mark.parametrize(
    ("name", "options", "third"),
    # In DeepEval's file, a metric of the third case raised an error.
    [
        ("ragas.csv", {"pass_at": 1, "columns": {"verdict": "string_present"}}, "pass"),
        ("deepeval.json", {}, "unknown"),
    ],
)
def test_other_tools_exports(name, options, third):
    report = blame(EXPORTS / name, **options)
    assert stages(report) == ["pass", "generation", third, "retrieval"]
    assert {f.decided_by for f in report.findings} == {"reference_contexts"}


def test_deepevals_ideal_context_is_not_taken_for_the_retrieved_one():
    export = json.loads((EXPORTS / "deepeval.json").read_text("utf-8"))
    export["testCases"][0]["retrievalContext"] = []
    del export["testCases"][1]["retrievalContext"]
    assert stages(blame(write("a.json", json.dumps(export))))[:2] == [
        "lucky",
        "unknown",
    ]
    for case in export["testCases"]:
        case.pop("retrievalContext", None)
    assert set(stages(blame(write("b.json", json.dumps(export))))) == {"unknown"}
    row = ASKED | {"context": [GOLD], "retrieval_context": ["No."], "verdict": "fail"}
    assert stages(blame(iter([row]))) == ["retrieval"]


@pytest.mark.parametrize(
    ("said", "stage"),
    [
        (("Two years.", [GOLD]), "pass"),
        ({"answer": "No.", "contexts": [{"page_content": GOLD}]}, "generation"),
        (("No.", []), "retrieval"),
        (("Two years.", None), "unknown"),
        ((None, [GOLD]), "unknown"),
        ("ok", "unknown"),
    ],
)
def test_a_system_and_a_judge_of_ones_own(said, stage):
    async def system(question):
        return said

    def judge(row):
        assert "stale" not in str(row)
        return "years" in row["answer"]

    stale = {"response": "stale", "contexts": ["stale"], "verdict": "pass"}
    report = blame(
        [ASKED | stale | {"evidence": "two years"}], system=system, judge=judge
    )
    assert stages(report) == [stage]
    assert "were not used" in " ".join(report.cautions)


def test_a_prompt_sees_the_systems_contexts(model):
    write("bot.py", f"def ask(question):\n    return 'Two years.', [{GOLD!r}]\n")
    model.says("pass")
    rows = write("q.jsonl", [ASKED | {"evidence": "two years"}])
    prompt = write("p.txt", "{context} / {answer}")
    assert cli("blame", rows, "--system", "bot:ask", "--judge-prompt", prompt).code == 0
    assert model.prompts == [f"{GOLD} / Two years."]


def test_with_docs_a_reference_is_answerable_and_the_export_is_set_aside(model):
    write("docs/a.md", GOLD)
    model.script = ["Two years.", verdict("pass"), verdict("pass")]
    rows = write("q.jsonl", [ROW | {"verdict": "fail"}])
    done = cli("blame", rows, "--docs", "docs")
    assert done.code == 0 and "The documents do not say" not in "".join(model.prompts)
    assert "own answers, contexts and verdicts were not used" in done.out


def test_repeated_ids_keep_their_own_causes():
    row = ROW | {"id": "a", "verdict": "pass"}
    found = blame([row | {"evidence": e} for e in ("ten", "two")]).to_dict()["cases"]
    assert [bool(case["cause"]) for case in found] == [True, False]


def test_a_saved_run_is_read_by_other_commands():
    report = blame(EXAMPLE, out="run.json")
    assert report.run.cases[2].columns["blame"] == "retrieval"
    assert compare(Path("run.json"), Path("run.json")).exit_code == 0
    assert check("run.json", judge=lambda row: True).tally.total == 4


def test_a_saved_run_is_blamed_as_before():
    blame([ROW | {"evidence": "ten", "verdict": "pass"}], out="run.json")
    assert stages(blame("run.json")) == ["lucky"]
    blame([ROW | {"evidence": "two"}], retrieval_only=True, out="run.json")
    assert stages(blame("run.json", judge=lambda row: False)) == ["generation"]


@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        (ROW, {"by": "topic"}, "topic"),
        (ROW | {"verdict": 0.5}, {}, "--pass-at"),
        (ROW | {"reference": ""}, {}, "no retrieval to check"),
        (ROW | {"reference": "", "evidence": "two"}, {}, '"reference" is empty'),
        (ROW, {"system": len, "openrag": True}, "Give either"),
        (ROW, {"judge": len, "retrieval_only": True}, "grades no answer"),
    ],
)
def test_bad_input_costs_no_call(model, row, options, message):
    with pytest.raises(EvalError, match=message):
        blame([row], **options)
    assert not model.requests


def test_the_benchmark_costs_one_call_a_row(model):
    model.says(verdict("pass"))
    script = ROOT / "benchmarks/judged_blame.py"
    done = run(script, public_data("xquad"), 10, "--record", "r.jsonl")
    assert "All rows 5 of 10 agree" in done.out and len(model.requests) == 10
