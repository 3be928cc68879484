import itertools
import re
from pathlib import Path

import pytest

from evals_lie import LLM
from evals_lie.rag.stages import Blame, examine, missing_evidence
from evals_lie.rag.system import Answer, Chunk
from evals_lie.rag.tracing import Tracer

from support import RECORDING, ROOT, edit, load, run

ARCHIVED = Path("sample_docs/returns-2023-archived.md")


def step(number, *flags):
    [script] = Path("02_rag").glob(f"{number:02}_*.py")
    return run(script, "--mock", *flags)


def blames():
    return dict(re.findall(r"^([a-z-]+) +([A-Z]{4,})", step(2).stdout, re.M))


def test_all_four_outcomes_occur_and_the_gate_is_optional(course):
    found = blames()
    assert set(found.values()) == {"PASS", "RETRIEVAL", "GENERATION", "LUCKY"}
    assert found["bicycles"] == "PASS"
    assert [
        step(2, *gate).code for gate in ([], ["--min-pass=0.4"], ["--min-pass=0.5"])
    ] == [0, 0, 1]


def test_each_cause_is_named_cured_and_fixed(course):
    out = step(3).out
    for cause in ("not retrieval", "below k=3", "lost in chunking", "in no document"):
        assert cause in out
    assert len(re.findall(r" yes [^A-Z]+ PASS", out)) == 4
    assert out.count("same guess") == 1 and "k=3 PASS, same guess" in out
    assert "phone NO PAGE n/a in no document no fix" in out
    assert "All edits together: 8 passed, 1 failed" in out


def test_try_deleting_the_outdated_page(course):
    faithful = r"headphones \S+ \S+ 1.00 .* headphones yes"
    assert "closest to returns-2023-archived.md" in step(1).out
    assert re.search(faithful + " You can return headphones for 30", step(4).out)
    ARCHIVED.unlink()
    assert re.search("Answer .* 14 days .* closest to refund-policy.md", step(1).out)
    assert re.search(faithful + " Headphones and other", step(4).out)


@pytest.mark.parametrize(
    ("old", "new", "mended", "moved"),
    [
        # Both halves of the pickup evidence come, but the stand-in cannot join them.
        (
            "k = 3",
            "k = 8",
            {"return-fee"},
            {"pickup": "GENERATION", "guarantee": "GUESS"},
        ),
        ("= 40", "= 80", {"pickup"}, {}),
    ],
)
def test_try_turning_a_knob(course, old, new, mended, moved):
    before = blames()
    edit("02_rag/pipeline.toml", old, new)
    assert blames() == before | dict.fromkeys(mended, "PASS") | moved


@pytest.mark.parametrize("question", ['"" ()[] *^:-', "AND OR NOT", ""])
def test_a_question_of_operators_retrieves_no_error(course, question):
    done = step(1, "--question", question)
    assert done.code == 0 and "I don't know" in done.out


def test_the_steps_run_on_opensearch(opensearch):
    done = run(ROOT / "02_rag", "--mock", "--store", "opensearch")
    assert done.code == 0
    assert "store: opensearch" in done.out
    proved = run(ROOT / "02_rag/03_prove.py", "--mock", "--store", "opensearch")
    assert "lost in chunking PASS" in proved.out


def test_the_steps_run_on_openrag_but_never_mocked(model, openrag):
    done = run(ROOT / "02_rag", "--store", "openrag", "--ingest")
    assert done.code == 0 and "headphones PASS" in done.out
    assert "refund-policy.md" in openrag.uploaded
    done = run(ROOT / "02_rag", "--store", "openrag", "--mock")
    assert done.code == 2 and "cannot be mocked" in done.err


def test_the_lessons_blame_is_the_packages():
    checker, llm = load("02_rag/checker.py"), LLM(mock=True)
    seen = set()
    for question, text, sources, error in itertools.product(
        load("02_rag/dataset.py")["questions"](),
        ["It is $9.", "I don't know."],
        [
            None,
            [],
            [Chunk("a", "It costs $9.")],
            [Chunk("a", "minutes."), Chunk("a", "It lasts 45")],
            [Chunk("a", "It lasts 45"), Chunk("b", "minutes.")],
        ],
        ["", "down"],
    ):
        answer = Answer(text, sources, error)
        found = examine(llm, checker["template"]("grade"), question, answer)
        assert checker["blame"](llm, question, answer) == (found.blame, found.reason)
        seen.add(found.blame)
    assert seen == set(Blame)


def test_the_lessons_trace_is_the_packages():
    lesson = load("02_rag/03_prove.py")
    rag, traced = lesson["pipeline"](LLM(mock=True), "sqlite"), 0
    for question in lesson["questions"]():
        for phrase in missing_evidence(question.evidence, *rag.search([question.text])):
            loss = Tracer(rag).trace(question.text, phrase)
            assert lesson["trace"](rag, question)[0] == loss.cause
            traced += 1
    assert traced == 4


def test_the_metrics_match_ragas_on_its_worked_examples():
    metrics = load("02_rag/metrics.py")
    ranked = [[1, 0, 1], [0, 1, 1], [1, 0, 0], [0, 0]]
    precision = [round(metrics["context_precision"](useful), 4) for useful in ranked]
    assert precision == [0.8333, 0.5833, 1, 0]
    assert metrics["recall_at_k"](set("axb"), set("abcd")) == 0.5
    assert metrics["share"]([True, True, False]) == pytest.approx(2 / 3)
    assert metrics["share"]([]) is None
    relevancy = metrics["answer_relevancy"]
    assert relevancy([1, 0.8, 0.6], [True, True, False]) == pytest.approx(0.8)
    assert relevancy([1, 0.8, 0.6], [True] * 3) == 0
    assert metrics["reciprocal_rank"]([False, True, True]) == 0.5


@pytest.mark.parametrize(
    "command",
    [
        "02_rag",
        "02_rag/03_prove.py",
        "02_rag/04_ragas.py",
        "01_judge/09_five_biases.py",
        "01_judge/07_ci_gate.py --bot broken",
    ],
)
def test_the_real_models_run_replays_whole(command):
    script, *flags = command.split()
    done = run(ROOT / script, *flags, "--replay", RECORDING)
    assert done.code == (1 if flags else 0)
    assert "replay (smollm3)" in done.out and "ERROR" not in done.out
