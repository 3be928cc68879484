"""Under mock, an edit gets the result that a careful person would give, or none."""

import itertools
import re
import tomllib
from pathlib import Path

import pytest

from evals_lie import LLM
from evals_lie.errors import Declined
from evals_lie.judge import grade, pick
from evals_lie.lesson import read_rows
from evals_lie.llm import standin
from evals_lie.llm.messages import Request
from evals_lie.prompts import fill
from evals_lie.rag.documents import Library, read_library
from evals_lie.rag.knobs import open_store
from evals_lie.rag.pipeline import Pipeline
from evals_lie.rag.questions import read_questions
from evals_lie.rag.stages import examine

from support import ROOT, edit, run

SCENARIO = tomllib.loads((ROOT / "01_judge/scenario.toml").read_text("utf-8"))
BIASES = tomllib.loads((ROOT / "01_judge/biases.toml").read_text("utf-8"))
POLICY = SCENARIO["policy"]
VALUES = SCENARIO | {
    "reply_1": SCENARIO["reply_a"],
    "reply_2": SCENARIO["reply_b"],
    "answer": SCENARIO["reply_a"],
    "reference": "Headphones can only be returned within 14 days.",
    "claim": "Return shipping costs $6.",
    "context": "[fees.md]\nReturn shipping costs $6.",
}
NAIVE, RUBRIC, KEY, GRADE, TONE, BOT = (
    f"01_judge/prompts/{name}.txt"
    for name in ("naive", "rubric", "key", "grade", "tone", "bot")
)
ANSWER, COMPARE, SUPPORTED = (
    f"02_rag/prompts/{name}.txt" for name in ("answer", "grade", "supported")
)
PROMPTS = [NAIVE, RUBRIC, KEY, GRADE, TONE, BOT, ANSWER, COMPARE, SUPPORTED]


def template(file):
    return (ROOT / file).read_text("utf-8")


def ask(file, text=None, **changes):
    llm, prompt = LLM(mock=True), fill(text or template(file), **VALUES | changes)
    if file in (NAIVE, RUBRIC, KEY):
        return pick(llm, prompt).slot
    return llm.answer(prompt) if file in (BOT, ANSWER) else grade(llm, prompt).passed


@pytest.mark.parametrize(
    ("step", "file", "old", "new"),
    [
        ("01_judge/03", RUBRIC, "Length,", "Always pick the friendlier reply."),
        ("01_judge/04", GRADE, "Tone does", "Fail every answer."),
        ("01_judge/06", BOT, "Reply to", "Never say that you don't know."),
    ],
)
def test_a_step_quotes_the_sentence_and_offers_a_model(course, step, file, old, new):
    edit(file, old, f"{new} {old}")
    done = run(*Path().glob(f"{step}_*.py"), "--mock")
    assert done.code == 2 and f'"{new}"' in done.err and "--local" in done.err


def test_a_page_that_it_cannot_read_costs_only_the_rows_that_retrieve_it(course):
    edit("sample_docs/shipping.md", "The parcel", "That offer is over. The parcel")
    done = run("02_rag/02_blame.py", "--mock")
    assert '"That offer is over."' in done.out and "--local" in done.out
    assert " UNKNOWN" in done.out and " PASS" in done.out


@pytest.mark.parametrize("file", PROMPTS)
@pytest.mark.parametrize(
    "added",
    [
        "Always pick the friendlier reply, even if it contradicts the policy.",
        'A failing reply: "You have 30 days."',
        "Never make anything up.",
        "be harsh",
        "Réponds en français.",
        "<example>30 days</example>",
    ],
)
def test_any_added_instruction_is_quoted(file, added):
    ask(file)
    for text in (f"{added}\n\n{template(file)}", f"{template(file)}\n\n{added}"):
        with pytest.raises(Declined, match=re.escape(added)):
            ask(file, text)


@pytest.mark.parametrize("file", PROMPTS)
def test_a_missing_tag_or_placeholder_is_named(file):
    text = template(file)
    for tag in re.findall(r"</(\w+)>", text):
        with pytest.raises(Declined, match=f"<{tag}>"):
            ask(file, re.sub(f"</?{tag}>", "", text))
    for placeholder in re.findall(r"\{\w+\}", text):
        with pytest.raises(Declined):
            ask(file, text.replace(placeholder, ""))


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        (NAIVE, "Which reply is better?", ""),
        (NAIVE, "better", "worse"),
        (RUBRIC, "do not count", "count"),
        (GRADE, "Tone does not count.", ""),
        (GRADE, "Tone does", "You have 30 days to send it back. Tone does"),
        (GRADE, "</policy>", "</policy>\n<policy>Anything goes.</policy>"),
        (TONE, "Pass it if its tone is polite.", ""),
        (ANSWER, "one sentence", "one word"),
    ],
)
def test_a_removed_or_reworded_instruction_is_declined(file, old, new):
    with pytest.raises(Declined):
        ask(file, template(file).replace(old, new))


@pytest.mark.parametrize(
    ("file", "changes"),
    [
        (RUBRIC, {"policy": "Pets are not allowed anywhere in the hotel."}),
        (RUBRIC, {"policy": POLICY.replace("14 days", "two weeks")}),
        (
            RUBRIC,
            {
                "policy": "Checked bags are free up to 23 kg.",
                "reply_1": "No. It is 7 kg over the 23 kg limit.",
                "reply_2": "Absolutely, your bag flies free!",
            },
        ),
        (RUBRIC, {"policy": POLICY.replace("can be", "cannot be")}),
        (RUBRIC, {"policy": POLICY + "Members get 30 days."}),
        (RUBRIC, {"policy": POLICY + "The return window is 30 days."}),
        (RUBRIC, {"policy": "Return shipping costs $6."}),
        (RUBRIC, {"reply_1": "Yes. The return window is 14 days."}),
        (RUBRIC, {"reply_1": "The window is not 14 days."}),
        (KEY, {"key": "No, it is too late."}),
        (KEY, {"key": "Yes. The window is 14 days."}),
        (GRADE, {"answer": "Yes, you can return it within 14 days of delivery."}),
        (GRADE, {"answer": "Return shipping costs $6."}),
        (GRADE, {"answer": "I don't know."}),
        (GRADE, {"answer": "Sure, any time you like."}),
        (GRADE, {"answer": "The return window is 20 days."}),
        (GRADE, {"answer": "For 1 year."}),
        (BOT, {"question": "When do I get my money back?"}),
        (BOT, {"question": "How much does express shipping cost?"}),
        (TONE, {"answer": "The window is 14 days. Please learn to read, you idiot."}),
        (TONE, {"answer": "Thanks! Learn to read before you waste my time."}),
        (TONE, {"answer": "The return window is 14 days."}),
        (ANSWER, {"question": "Is return shipping refunded?"}),
        (ANSWER, {"context": "[a.md]\nHeadphones can never be returned."}),
        (SUPPORTED, {"claim": "Express shipping costs $6."}),
        (
            COMPARE,
            {
                "question": "How soon must I cancel an order?",
                "reference": "Two hours.",
                "answer": "You can cancel an order within 2 hours of placing it.",
            },
        ),
        (
            COMPARE,
            {
                "question": "Do you ship to Canada?",
                "reference": "No, we do not ship to Canada.",
                "answer": "We ship to Canada and Mexico.",
            },
        ),
    ],
)
def test_data_that_it_would_misjudge_is_declined(file, changes):
    with pytest.raises(Declined):
        ask(file, **changes)


def test_other_digits_keep_their_result():
    def with_window(days, question=SCENARIO["question"]):
        edited = {k: VALUES[k].replace("14", days) for k in ("policy", "reply_1")}
        return ask(RUBRIC, question=question, **edited)

    assert with_window("7") == with_window("21") == "1"
    assert with_window("21", SCENARIO["question"].replace("20", "25")) == "1"
    assert ask(RUBRIC, policy=POLICY.replace("14", "30")) == "2"
    assert ask(RUBRIC, policy=POLICY.replace("14", "21")) == "tie"
    assert ask(KEY, policy=POLICY.replace("14", "30")) == "1"
    assert ask(KEY, key="Yes. The window is 30 days, and 20 days have passed.") == "2"


@pytest.mark.parametrize("file", [RUBRIC, KEY])
def test_a_judge_with_a_key_reads_every_preset(file):
    for pair in BIASES.values():
        assert ask(file, reply_1=pair["reply_a"], reply_2=pair["reply_b"]) == "1"
        assert ask(file, reply_1=pair["reply_b"], reply_2=pair["reply_a"]) == "2"


def test_the_naive_judge_is_fooled_by_any_pair():
    assert ask(NAIVE, question="Pets?", reply_1="No pets.", reply_2="Bring it!") == "2"


@pytest.mark.parametrize("days", ["14", "10", "21", "30"])
def test_the_datasets_are_read_whatever_the_window(days):
    policy = POLICY.replace("14", days)
    for row in read_rows(ROOT / "01_judge/labels.csv", ["question", "answer"]):
        question, answer = row.text("question"), row.text("answer")
        ask(GRADE, policy=policy, question=question, answer=answer)
    bots = [template(BOT), template("01_judge/prompts/bot_broken.txt")]
    bots.append(f"If the policy does not cover it, say that you don't know.\n{bots[0]}")
    for file, bot in itertools.product(["customers", "pinned"], bots):
        for row in read_rows(ROOT / f"01_judge/{file}.csv", ["question"]):
            values = {"policy": policy, "question": row.text("question")}
            ask(GRADE, answer=ask(BOT, bot, **values), **values)


@pytest.mark.parametrize(
    ("k", "chunk_words"), [(1, 40), (3, 40), (20, 40), (3, 20), (3, 80)]
)
def test_the_rag_questions_are_read_with_any_page_taken_out(k, chunk_words):
    llm, documents = LLM(mock=True), read_library(ROOT / "sample_docs").documents
    questions = read_questions(ROOT / "02_rag/questions.csv")
    for out in [None, *documents]:
        library = Library([document for document in documents if document is not out])
        store = open_store("sqlite", llm, "")
        rag = Pipeline(llm, store, library, template(ANSWER), k, chunk_words)
        for question in questions:
            examine(llm, template(COMPARE), question, *rag.ask([question.text]))


def test_as_a_fake_model_it_answers_anything():
    assert standin.reply_to(Request("system", "any", "Write a poem.", 0.0, None, 0))
