"""blame by the names of gold documents, and against a baseline."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from evals_lie import EvalError, blame

from support import cli, cli_json, write

ASKED = {"question": "How many days to return an item?"}


@pytest.fixture
def docs():
    write("docs/shop/Returns.md", "You can return an item within 14 days.")
    write("docs/shop/index.md", "Welcome.")
    write("docs/index.md", "Express shipping costs $9.")
    return {"docs": "docs", "retrieval_only": True, "k": 1}


@pytest.mark.parametrize(
    ("gold", "found"),
    [
        (["shop/Returns.md"], True),
        ("returns.md", True),
        ("docs\\shop\\returns.md", True),
        ("Returns", True),
        ("index.md", False),
        (["returns.md", "index.md"], False),
        ("returns.md; index.md", False),
        ("turns.md", False),
    ],
)
def test_with_docs_each_gold_document_must_be_retrieved(docs, gold, found):
    [finding] = blame([ASKED | {"expected_sources": gold}], **docs).findings
    assert (finding.retrieved, finding.decided_by) == (found, "expected_sources")
    assert ("stale" in finding.doubt) == (gold == "turns.md")


def test_a_name_that_two_documents_have_needs_its_path(docs):
    row = {"question": "Welcome?", "expected_sources": "index.md"}
    assert not blame([row], **docs)  # The one at the top has just that path.
    write("docs/old/returns.md", "30 days.")
    with pytest.raises(EvalError, match="could be"):
        blame([ASKED | {"expected_sources": "returns.md"}], **docs)


def test_ragas_ids_need_no_text():
    text = (
        "user_input,retrieved_context_ids,reference_context_ids\n"
        "a,\"['d7', 'd1']\",['d1']\nb,\"[1, 2]\",\"[2, 3]\"\n"
        "c,[],['d1']\nd,\"11, 1\",1\n"
    )
    code, found = cli_json("blame", write("a.csv", text), "--retrieval-only")
    assert [case["outcome"] for case in found["cases"]] == [
        "pass",
        "fail",
        "fail",
        "pass",
    ]
    assert (code, found["mrr"], found["unused"]) == (1, 1.5 / 4, [])


@pytest.mark.parametrize(
    ("context", "stage"),
    [
        ({"text": "14 days", "source": "/srv/returns.md"}, "pass"),
        (SimpleNamespace(page_content="14", metadata={"source": "returns.md"}), "pass"),
        ({"text": "14 days", "id": "c1", "source": "old-returns.md"}, "lucky"),
        ("returns.md", "unknown"),
    ],
)
def test_a_systems_contexts_may_name_their_documents(context, stage):
    row = ASKED | {"expected_sources": "returns.md", "sources": ["returns.md"]}
    how = {"system": lambda _: ("14 days", [context]), "judge": lambda row: True}
    for report in (
        blame([row], **how, out="run.json"),
        blame("run.json", judge=how["judge"]),
    ):
        assert report.findings[0].blame.lower() == stage


def export(found):
    return [
        {"id": n, "question": f"q{n}", "answer": "a", "evidence": "14 days"}
        | {"context": ["14 days" if n < found else "never"], "verdict": n < found}
        for n in range(40)
    ]


def test_advice_for_anothers_retriever_names_no_part_of_it():
    out = cli("blame", write("a.jsonl", export(39)), "--html", "a.html").out
    for text in (out, Path("a.html").read_text()):
        assert "fix retrieval" in text and "the parse" not in text


@pytest.mark.parametrize(
    ("found", "how", "code"),
    [
        (30, {}, 0),
        (29, {}, 0),
        (27, {}, 2),
        (27, {"max_drop": 0.1}, 0),
        (20, {}, 1),
        (30, {"min_pass": 0.9}, 1),
        (30, {"retrieval_only": True}, 2),
    ],
)
def test_a_baseline_gates_blame_and_is_kept_after_a_loss(found, how, code):
    blame(export(30), out="base.json")
    before = Path("base.json").read_bytes()
    report = blame(export(found), baseline="base.json", out="base.json", **how)
    assert report.exit_code == code
    assert report.to_dict()["baseline"]["broken"] == 30 - found
    assert (Path("base.json").read_bytes() == before) == (code != 0 or found < 30)


def test_the_report_shows_which_stage_changed():
    blame(export(30), out="base.json")
    done = cli("blame", write("a.jsonl", export(20)), "--baseline", "base.json")
    assert done.code == 1 and "PASS to RETRIEVAL" in done.out


def test_a_wrong_baseline_costs_no_call():
    asked = []
    blame(export(30), out="base.json")
    with pytest.raises(EvalError, match="share no row"):
        blame(
            [ASKED | {"evidence": "x"}],
            system=asked.append,
            judge=bool,
            baseline="base.json",
        )
    assert not asked


def test_our_own_pipeline_saves_its_seconds(docs, model):
    rows = [ASKED | {"expected_sources": "returns.md", "reference": "14 days"}]
    for options in (docs, {"docs": "docs", "judge": lambda row: True}):
        assert blame(rows, **options).run.cases[0].seconds > 0
