"""Text that was not parsed, or that the embedding model cut, is a doubt."""

import importlib.util
import zlib
from pathlib import Path

import pytest

from evals_lie import LLM
from evals_lie.rag.documents import Document, Library, read_library
from evals_lie.rag.knobs import open_store
from evals_lie.rag.pipeline import Pipeline

from servers import Raw, failure
from support import need, write


def test_a_file_that_may_hold_text_is_a_doubt_until_it_is_allowed():
    for name, content in {"a.md": "Words.", "logo.PNG": "x", "blank.md": ""}.items():
        write(f"docs/{name}", content)
    assert read_library(Path("docs")).doubts == []
    write("docs/old/prices.csv", "a,b")
    write("docs/torn.txt", b"PK\x03\x04")
    [doubt] = read_library(Path("docs")).doubts
    assert "old/prices.csv" in doubt.problem and "torn.txt" in doubt.problem
    [doubt] = read_library(Path("docs"), ["*.csv"]).doubts
    assert "prices" not in doubt.problem
    assert read_library(Path("docs"), ["*.csv", "torn.txt"]).doubts == []


def pdf(*pages):
    """One line of text on each page. An empty one stands for a scan."""
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for line in pages:
        stream = f"BT /F1 12 Tf 72 720 Td ({line}) Tj ET"
        objects += [
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents "
            f"{len(objects) + 2} 0 R /Resources << /Font << /F1 3 0 R >> >> >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    size = len(objects) + 1
    body, index = "%PDF-1.4\n", f"xref\n0 {size}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF"
    return body + index + trailer


def test_a_page_with_no_text_is_named_and_the_rest_is_read():
    need(importlib.util.find_spec("docling"), "install the docling extra")
    import docx

    write("docs/whole.pdf", pdf("One.", "Two."))
    write("docs/page.html", "<h1>Title</h1><p>Words.</p>")
    word = docx.Document()
    word.add_paragraph("Words.")
    word.save("docs/word.docx")
    assert read_library(Path("docs")).doubts == []
    write("docs/a.pdf", pdf("Returns take 14 days.", "", "Shipping is free."))
    library = read_library(Path("docs"))
    assert "a.pdf: no text was found on page 2)" in str(*library.doubts)
    assert "Shipping is free." in library.documents[0].text


def counting_words(limit):
    """An embedding model that reads `limit` words, and sends no index."""

    def vector(text):
        counts = [0] * 64
        for word in text.split()[:limit]:
            counts[zlib.crc32(word.encode()) % 64] += 1
        return counts

    return lambda body: Raw({"data": [{"embedding": vector(t)} for t in body["input"]]})


def doubts(chunk_words, **source):
    page = Document("long.md", " ".join(f"w{n}" for n in range(400)))
    llm = LLM(**source)
    store = open_store("sqlite", llm, search="meaning")
    return Pipeline(llm, store, Library([page]), "", 1, chunk_words).doubts


@pytest.fixture
def embedder(model, monkeypatch):
    monkeypatch.setenv("EMBEDDING_MODEL", "tiny")
    model.rule = counting_words(150)
    return model


def test_a_chunk_that_the_model_cuts_is_a_doubt_live_and_replayed(embedder):
    [doubt] = doubts(200, record="r.jsonl")
    assert "2 of the 2" in doubt.problem and "long.md" in doubt.problem
    assert doubts(200, replay="r.jsonl") == [doubt]
    assert doubts(140) == []


def test_a_server_that_refuses_long_texts_cuts_none(embedder):
    whole = counting_words(None)
    embedder.rule = lambda body: (
        failure(400, "too long") if body["input"][0].split()[200:] else whole(body)
    )
    assert doubts(200) == []


def test_vectors_with_no_index_are_taken_in_order(embedder):
    together = LLM().embed(["a", "b", "c"]).tolist()
    assert together == [LLM().embed([text])[0].tolist() for text in "abc"]
