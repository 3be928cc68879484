import importlib.util
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evals_lie import EvalError, blame
from evals_lie.rag import documents
from evals_lie.rag.chunking import chunk
from evals_lie.rag.documents import Document

from servers import failure
from support import ROOT, cli, cli_json, need, write

DOCS = ROOT / "sample_docs"
ROW = {
    "question": "How long for returns?",
    "reference": "14 days",
    "evidence": "14 days",
}


def pdf(*lines):
    text = " ".join(f"({line}) Tj 0 -14 Td" for line in lines)
    stream = f"BT /F1 12 Tf 72 720 Td {text} ET"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R "
        "/Resources << /Font << /F1 5 0 R >> >> >>",
        f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    body, index = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    return body + index + trailer


def test_the_command_blames_each_stage(model):
    code, found = cli_json(
        "blame", ROOT / "02_rag/questions.csv", "--docs", DOCS, "--chunk-words", 40
    )
    counts = [
        found[key]
        for key in ("total", "pass", "retrieval", "generation", "lucky", "unknown")
    ]
    assert (code, counts, found["source"]) == (1, [9, 4, 3, 1, 1, 0], "live")
    assert (found["recall_at_k"], found["mrr"]) == (4 / 8, 3.5 / 8)


def test_the_report_names_the_model_that_answered_beside_the_judge(model, monkeypatch):
    model.says('{"reason": "", "verdict": "pass"}')
    command = "blame", write("rows.jsonl", [ROW]), "--docs", DOCS
    assert "with answers from" not in cli(*command).out
    monkeypatch.setenv("SYSTEM_MODEL", "the-bot")
    said = cli(*command).out
    assert "live (test-judge)" in said and "with answers from the-bot" in said


def test_answering_the_unanswerable_is_generation(model):
    model.script = ["Yes, in every colour."]
    report = blame(
        [{"question": "Bicycles?", "reference": "", "evidence": ""}], docs=DOCS
    )
    assert (report.findings[0].blame, report.recall.value) == ("GENERATION", None)


def test_a_reference_with_no_evidence_has_two_readings(model):
    rows = [ROW | {"evidence": cell} for cell in ("", [])]
    found = blame(rows, docs=DOCS).to_dict()["cases"]
    assert [case["decided_by"] for case in found] == [None, "unanswerable"]
    assert found[0]["blame"] == "unknown"


@pytest.mark.parametrize("name", ["faq.csv", "old/notes.xyz"])
def test_an_unread_document_is_a_doubt_until_it_is_allowed(name):
    write("docs/a.md", "Returns take 14 days.")
    write(f"docs/{name}", "Returns take 30 days.")
    how = {"docs": "docs", "retrieval_only": True}
    report = blame([ROW], **how)
    assert report.exit_code == 2 and Path(name).name in report.doubts[0].problem
    assert blame([ROW | {"evidence": "30 days"}], **how).exit_code == 2
    assert blame([ROW], allow_unread=["*.pdf"], **how).exit_code == 2
    assert blame([ROW], allow_unread=f"*{Path(name).suffix}", **how).exit_code == 0
    flags = [
        "--docs",
        "docs",
        "--retrieval-only",
        "--allow-unread",
        "*.pdf",
        "--allow-unread",
    ]
    code, found = cli_json("blame", write("q.jsonl", [ROW]), *flags, name)
    assert (code, list(found["skipped_documents"])) == (0, [name])


def test_an_unread_document_costs_no_call(model):
    write("docs/a.md", "Returns take 14 days.")
    write("docs/notes.xyz", "Returns take 30 days.")
    with pytest.raises(EvalError, match="--allow-unread"):
        blame([ROW], docs="docs")
    assert not model.requests


def test_a_failed_call_is_unknown_and_decides_no_gate(model):
    model.says(failure(403, "flagged"))
    done = cli("blame", write("q.jsonl", [ROW]), "--docs", DOCS)
    assert done.code == 2 and "UNKNOWN" in done.out and "flagged" in done.out


def test_retrieval_only_needs_no_model_and_every_phrase():
    write("docs/a.md", "Returns take 14 days.")
    rows = [ROW, ROW | {"evidence": ["14 days", "4 days"]}, ROW | {"evidence": []}]
    command = [
        "blame",
        write("q.jsonl", rows),
        "--docs",
        "docs",
        "--retrieval-only",
        "--mock",
    ]
    code, found = cli_json(*command)
    assert (code, found["total"], found["recall_at_k"], found["not_applicable"]) == (
        1,
        3,
        0.5,
        1,
    )
    assert {found[key] for key in ("pass", "retrieval", "generation", "lucky")} == {
        None
    }
    assert cli(*command, "--min-pass", 0.5).code == 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--docs", "empty"], "no readable document"),
        (["--docs", "nowhere"], "not a folder"),
        ([], "either --docs"),
        (["--docs", DOCS, "--k", 0], "k is 0"),
        (["--docs", DOCS, "--store", "redis"], "sqlite or opensearch"),
        (["--docs", DOCS, "--store", "opensearch"], "does not answer"),
        (["--docs", DOCS, "--mock"], "made up"),
    ],
)
def test_bad_input_exits_2_with_the_cause(flags, message):
    Path("empty").mkdir()
    done = cli("blame", write("q.jsonl", [ROW]), *flags)
    assert done.code == 2 and message in done.err


def test_pdf_docx_and_html_go_through_docling_and_failures_are_named():
    need(importlib.util.find_spec("docling"), "install the docling extra")
    import docx

    write("docs/policy.pdf", pdf("Returns are accepted within 14", "days of delivery."))
    write(
        "docs/page.html",
        "<p>Preface words.</p><h1>Codes</h1><p>Quote code A_1 to R&amp;D.</p>",
    )
    word = docx.Document()
    word.add_paragraph("The warranty lasts 12 months.")
    word.save("docs/warranty.docx")
    bad = {
        "scan.pdf": pdf(),
        "torn.pdf": "%PDF-1.4 x",
        "blank.md": " \n",
        "logo.png": "x",
    }
    for name, content in bad.items():
        write(f"docs/{name}", content)

    wanted = {
        "returns": "14 days",
        "warranty": "12 months",
        "code": "A_1 to R&D",
        "preface": "Preface words",
    }
    rows = [
        {"id": key, "question": key, "evidence": text} for key, text in wanted.items()
    ]
    report = blame(rows, docs="docs", retrieval_only=True)
    assert {f.question.id: f.cause for f in report.findings if f.cause} == {
        "preface": '"Preface words" is lost in parsing: mend the file'
    }
    assert set(report.skipped_documents) == set(bad)


def test_without_docling_the_remedy_is_given(monkeypatch):
    documents._converter.cache_clear()
    monkeypatch.setitem(sys.modules, "docling.document_converter", None)
    write("docs/a.pdf", pdf("x"))
    with pytest.raises(EvalError, match=r"a\.pdf needs Docling.*\[docling\]"):
        blame([ROW], docs="docs", retrieval_only=True)


@given(st.text("ab #\n\t"), st.integers(1, 8))
def test_chunks_keep_every_word_in_order_and_within_the_size(text, size):
    chunks = [piece.text.split() for piece in chunk(Document("d", text), size)]
    assert [word for words in chunks for word in words] == text.split()
    assert all(0 < len(words) <= size for words in chunks)
