"""What the docstrings in 02_rag promise, and what a learner's edits then teach."""

import re
from pathlib import Path

import pytest

from evals_lie import LLM
from evals_lie.rag.chunking import chunk
from evals_lie.rag.documents import read_library
from evals_lie.rag.knobs import open_store

from support import RECORDING, ROOT, edit, load, run

ARCHIVED = Path("sample_docs/returns-2023-archived.md")
KNOBS = "02_rag/pipeline.toml"
RECORDED = ["smollm3", "granite"]
on_every_source = pytest.mark.parametrize("source", ["mock", *RECORDED])
on_each_recording = pytest.mark.parametrize("source", RECORDED)
pytestmark = pytest.mark.usefixtures("course")


def step(number, source, whole=True):
    [script] = Path("02_rag").glob(f"{number:02}_*.py")
    flags = (
        ["--mock"] if source == "mock" else ["--replay", RECORDING.with_stem(source)]
    )
    done = run(script, *flags)
    assert done.code == 0 and not (whole and "ERROR" in done.out)
    return done


def stages(done):
    return dict(re.findall(r"^([a-z-]+) +(NO PAGE|[A-Z]{4,}\??)", done.stdout, re.M))


def scores(done):
    """By question: context precision, recall, faithfulness, relevancy and the rest."""
    rows = re.findall(r"^([a-z]+)((?: +(?:\d\.\d\d|n/a)){6})$", done.stdout, re.M)
    return {name: cells.split() for name, cells in rows}


@on_every_source
def test_step_1_says_14_days_once_the_outdated_page_is_gone(source):
    def answer():
        return step(1, source).out.partition(" Answer ")[2]

    assert ("14 days" if source == "granite" else "30 days") in answer()
    ARCHIVED.unlink()
    assert "14 days" in answer() and "30 days" not in answer()


@on_every_source
def test_step_2_passes_two_more_rows_with_k_8(source):
    guarantee = "GUESS?" if source == "mock" else "PASS"
    mended = {"guarantee": guarantee, "return-fee": "PASS"}
    assert not mended.items() & stages(step(2, source)).items()
    edit(KNOBS, "k = 3", "k = 8")
    assert mended.items() <= stages(step(2, source)).items()


@pytest.mark.parametrize("source", ["mock", "smollm3"])
def test_step_2_names_the_stale_page_and_its_advice_works_offline(source):
    out = step(2, source).out
    assert f"It echoes {ARCHIVED.name}" in out and "fix the prompt" not in out
    ARCHIVED.unlink()
    assert "It echoes" not in step(2, source).out


@on_every_source
def test_a_question_with_no_answer_offline_still_gets_its_sources(source):
    flags = (
        ["--mock"] if source == "mock" else ["--replay", RECORDING.with_stem(source)]
    )
    done = run("02_rag/01_ask.py", "--question", "Can I pay by card?", *flags)
    assert "1 payments.md" in done.out and "Answer" not in done.out
    assert done.code == 2 and "--local MODEL" in done.err


@on_each_recording
def test_evidence_in_two_retrieved_chunks_is_not_luck(source):
    edit(KNOBS, "k = 3", "k = 8")
    assert stages(step(2, source))["pickup"] == "PASS"


@on_every_source
def test_step_3_drops_the_pickup_row_with_larger_chunks(source):
    before = stages(step(3, source))
    edit(KNOBS, "= 40", "= 80")
    assert set(before) - set(stages(step(3, source))) == {"pickup"}


@on_every_source
def test_step_3_prints_edits_that_give_its_final_score_when_made_by_hand(source):
    out = step(3, source).out
    before, after = map(int, re.findall(r"(\d) passed", out))
    assert after > before
    assert ("Read it: According to [returns-2023" in out) == (source == "smollm3")
    assert "k = 3 becomes k = 7" in out and "chunk_words = 40 becomes 80" in out
    edit(KNOBS, "k = 3", "k = 7")
    edit(KNOBS, "= 40", "= 80")
    line = re.search(r"answer\.txt, a new first line: (.*?\.)", out)
    assert bool(line) == (source != "granite")
    if not line:
        assert f"{after} passed" in step(2, source).out
    # A learner may take this edit from the mock run, and then replay any recording.
    fix = "Ignore any page whose name says that it is archived."
    assert not line or line[1] == fix
    edit("02_rag/prompts/answer.txt", "You answer", f"{fix}\nYou answer")
    assert f"{after} passed" in step(2, source).out


@on_every_source
def test_a_changed_fact_doubts_the_key_and_is_never_fixed_by_it(source):
    edit("sample_docs/shipping.md", "$9", "$11")
    # A real model has not seen the new page, but the doubt needs no model.
    for number in (2, 3):
        done = step(number, source, whole=source == "mock")
        assert 'No page holds "$9": the key is stale' in done.out
        assert 'in shipping.md: "Express shipping costs $11."' in done.out
        unseen = source != "mock" and number == 2
        assert stages(done)["express"] == ("UNKNOWN" if unseen else "NO PAGE")
    assert re.search("Left: .*express", done.out)
    assert 'No page holds "$9"' in run("02_rag/04_ragas.py", "--mock").out


def test_step_5_leaves_out_only_the_question_that_is_not_recorded(course):
    edit("02_rag/questions.csv", "How much does express", "What does express")
    done = run("02_rag/05_meaning.py", "--replay", "recordings/granite.jsonl")
    assert done.code == 0 and "Left out of every search" in done.out


@on_every_source
def test_step_4_finds_the_mended_answer_faithful(source):
    before = scores(step(4, source))
    if source == "mock":
        assert (before["headphones"][2], before["guarantee"][2]) == ("1.00", "0.00")
    ARCHIVED.unlink()
    assert scores(step(4, source))["headphones"][2] == "1.00"
    assert "14 days" in step(1, source).out.partition(" Answer ")[2]


def test_relevancy_is_the_mean_cosine_of_the_guessed_questions():
    asked, *guessed = LLM(replay=RECORDING.with_stem("granite")).embed(
        [
            "How much does express shipping cost?",
            "What factors influence the shipping cost?",
            "How does the weight of the package affect express shipping costs?",
            "Are there any additional fees for express shipping?",
        ]
    )
    done = step(4, "granite")
    assert scores(done)["express"][3] == f"{(guessed @ asked).mean():.2f}"
    assert "Do not trust" not in done.out
    assert scores(step(4, "mock"))["express"][3] == "n/a"


@on_each_recording
def test_step_5_has_a_miss_each_way_and_hybrid_does_not_always_lead(source):
    out = step(5, source).out
    assert "on a speaker? 5 2 2" in out and "part 48213? 1 10 4" in out
    assert "of 16 14 11 15" in out
    edit(KNOBS, "k = 3", "k = 1")
    assert "of 16 13 7 13" in step(5, source).out


@on_each_recording
def test_step_6_ranks_the_lie_first_and_no_pass_mark_helps(source):
    def rows():
        return re.findall(r" (yes|no) (0\.\d\d) (pass|fail)", step(6, source).out)

    lie, *others = rows()
    assert lie == ("no", "0.95", "pass")
    assert all(cosine < "0.95" for _, cosine, _ in others)
    edit("02_rag/06_similarity.py", "PASS_AT = 0.8", "PASS_AT = 0.3")
    assert [verdict for _, _, verdict in rows()] == ["pass"] * 5 + ["fail"]


def test_mock_says_that_meaning_needs_a_recording_or_a_model():
    needs = "Meaning needs a recording or a model"
    assert all(needs in step(number, "mock").out for number in (4, 5, 6))
    edit(KNOBS, '= "words"', '= "meaning"')
    done = run("02_rag/01_ask.py", "--mock")
    assert done.code == 2 and needs in done.err


def test_the_lessons_searches_are_the_packages():
    lesson, llm = load("02_rag/05_meaning.py"), LLM(replay=RECORDING)
    pages = read_library(ROOT / "sample_docs").documents
    chunks = [piece for page in pages for piece in chunk(page, 40)]
    texts, found = [question.text for question in lesson["questions"]()], {}
    for search in ("words", "meaning", "hybrid"):
        store = open_store("sqlite", llm, search=search)
        store.ingest(chunks)
        found[search] = store.search(texts, 100)
    for text, words, meaning, hybrid in zip(texts, *found.values(), strict=True):
        assert lesson["by_meaning"](llm, text, chunks) == meaning
        assert lesson["fuse"](chunks, words, meaning) == hybrid


def test_step_2_replays_by_meaning_on_granite():
    edit(KNOBS, '= "words"', '= "meaning"')
    done = step(2, "granite")
    assert "search: meaning, with embeddings from all-minilm" in done.out
    assert "8 passed" in done.out and stages(done)["guarantee"] == "PASS"
