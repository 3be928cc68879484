import ssl
import time

import pytest
import trustme

from evals_lie import LLM, EvalError, blame
from evals_lie.rag.openrag import OpenRAG

from servers import Handler, OpenRagServer, Raw, source
from support import ROOT, cli, write

ROW = {"question": "How long?", "reference": "14 days", "evidence": "14 days"}
CITATION = source("chunk-7", "") | {"score": 0, "page": None}


def finding():
    return blame([ROW], openrag=True).findings[0]


@pytest.mark.parametrize(
    ("base", "typed"), [("/v1", ""), ("/api/v1", "/"), ("/api/v1", "/api/v1")]
)
def test_both_base_paths_work(model, openrag, monkeypatch, base, typed):
    openrag.base = base
    monkeypatch.setenv("OPENRAG_URL", openrag.url + typed)
    assert OpenRAG(LLM(), 3).ingest(ROOT / "sample_docs") == len(openrag.uploaded) == 8
    assert finding().blame == "PASS"


@pytest.mark.parametrize(
    "sources",
    [[], None, [CITATION], [source("", "A tool says 14 days.")]],
    ids=[
        "no match, no search or lost results",
        "absent",
        "citation only",
        "another tool",
    ],
)
@pytest.mark.parametrize("answer", ["Within 14 days.", "Within 30 days."])
def test_sources_without_retrieved_text_blame_no_stage(model, openrag, sources, answer):
    openrag.chat = Raw({"response": answer, "sources": sources})
    found = finding()
    assert found.blame == "UNKNOWN" and "not observable" in found.reason


def test_two_searches_count_each_chunk_once(model, openrag):
    other = source("shipping.md", "Free shipping.")
    openrag.chat = Raw(
        {"response": "14 days", "sources": [other, other, CITATION, source()]}
    )
    assert blame([ROW], openrag=True).mrr == 0.5


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Raw({"response": "", "sources": []}), "empty answer"),
        (Raw({"error": "Message is required"}, 400), "Message is required"),
        (Raw({"error": "No such filter"}, 404), "No such filter"),
        (
            Raw({"detail": [{"type": "missing", "msg": "Field required"}]}, 422),
            "Field required",
        ),
        (Raw("Internal Server Error", 500), "Internal Server Error"),
        (Raw({"error": "Failed to proxy request"}, 500), "Failed to proxy"),
        (Raw("", drip=True), "LLM_TIMEOUT"),
    ],
)
def test_each_error_shape_is_unknown_with_its_cause(
    model, openrag, monkeypatch, reply, message
):
    monkeypatch.setenv("LLM_TIMEOUT", "3")
    openrag.chat = reply
    found = finding()
    assert found.blame == "UNKNOWN" and message in found.reason


def test_a_bad_key_or_a_dead_server_stops_the_run(model, openrag, dead_url):
    command = ["blame", write("q.jsonl", [ROW]), "--openrag"]
    for env, message in [
        ({"OPENRAG_API_KEY": "orag_wrong"}, "Invalid API key"),
        ({"OPENRAG_API_KEY": ""}, "Check OPENRAG_API_KEY"),
        ({"OPENRAG_URL": dead_url}, "port 3000"),
        ({"OPENRAG_URL": f"{openrag.url}/other"}, "No OpenRAG API"),
    ]:
        done = cli(*command, env=env)
        assert done.code == 2 and message in done.err
    openrag.chat = Raw(
        {"detail": {"error": "permission_denied", "required": "chat"}}, 403
    )
    assert "permission_denied: chat" in cli(*command).err


def test_a_completed_task_with_a_failed_file_is_a_failure(openrag):
    openrag.failing = {"shipping.md": "docling crashed"}
    with pytest.raises(EvalError, match=r"shipping\.md: docling crashed"):
        OpenRAG(LLM(), 3).ingest(ROOT / "sample_docs")


def test_retrieval_only_uses_search_whose_fields_may_be_null(openrag):
    openrag.results = [source(None, None), source(None)]
    assert blame([ROW], openrag=True, retrieval_only=True).exit_code == 0
    openrag.results = []
    assert blame([ROW], openrag=True, retrieval_only=True).exit_code == 1


@pytest.mark.parametrize("results", [[None], [source(), "text"]])
def test_a_search_result_that_is_no_object_stops_the_run(openrag, results):
    openrag.results = results
    done = cli("blame", write("a.jsonl", [ROW]), "--openrag", "--retrieval-only")
    assert done.code == 2 and "check OPENRAG_URL" in done.err


def test_content_stored_under_another_name_counts_as_ingested(openrag):
    openrag.skipped = {"shipping.md": "duplicate_content"}
    assert OpenRAG(LLM(), 3).ingest(ROOT / "sample_docs") == 8
    openrag.skipped = {"shipping.md": "another_reason"}
    with pytest.raises(EvalError, match=r"shipping\.md: skipped"):
        OpenRAG(LLM(), 3).ingest(ROOT / "sample_docs")


@pytest.mark.parametrize(
    "text",
    [
        "Error: Error code: 429 - {'error': {'code': 'insufficient_quota'}}",
        '{"error": {"message": "Overloaded"}}',
        "litellm.AuthenticationError: the key orag_test_key_123 is wrong",
        "Error building Component Agent: Connection error.",
        "An unknown error occurred.",
    ],
)
def test_an_upstream_error_as_the_answer_is_unknown(model, openrag, text):
    openrag.chat = Raw({"response": text, "sources": [source()]})
    found = finding()
    assert found.blame == "UNKNOWN" and text[:20] in found.reason
    assert openrag.key not in found.reason and not model.requests


@pytest.mark.parametrize(
    "text",
    [
        "If we made an error, return it within 14 days.",
        "Error 429 means too many requests. Wait 14 days.",
        "Error: E14 on the display means that 14 days have passed.",
        "Error code: 429 - {'error': 'quota'} means that you must wait 14 days.",
        "After 14 days you get Error code: 410 - {'error': 'gone'}",
    ],
)
def test_an_answer_that_mentions_an_error_is_judged(model, openrag, text):
    openrag.chat = Raw({"response": text, "sources": [source()]})
    assert finding().blame != "UNKNOWN" and model.requests


class DropsAfterA500(Handler):
    """As OpenRAG does: the reply offers to keep the connection, which then closes."""

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.wfile.write(b"HTTP/1.1 500 Oops\r\nContent-Length: 4\r\n\r\nOops")
        time.sleep(0.3)


def test_a_dropped_connection_does_not_cost_the_next_question(openrag):
    openrag.RequestHandlerClass = DropsAfterA500
    rag = OpenRAG(LLM(), 3)
    assert all("error 500" in rag.ask(["How long?"])[0].error for _ in range(2))


@pytest.mark.parametrize(
    ("name", "value"),
    [("HTTP_PROXY", "{}"), ("ALL_PROXY", "odd+{}"), ("SSL_CERT_FILE", "absent.pem")],
)
def test_a_bad_proxy_or_certificate_file_is_named(
    openrag, dead_url, monkeypatch, name, value
):
    for kind in ("http", "https", "all", "no"):
        monkeypatch.delenv(f"{kind}_proxy", raising=False)
        monkeypatch.delenv(f"{kind.upper()}_PROXY", raising=False)
    monkeypatch.setenv(name, value.format(dead_url))
    with pytest.raises(EvalError, match=name) as caught:
        blame([ROW], openrag=True, retrieval_only=True)
    assert "\n" not in str(caught.value)


def test_an_unknown_authority_is_named(monkeypatch):
    authority, server = trustme.CA(), OpenRagServer()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    monkeypatch.setenv("OPENRAG_URL", server.url.replace("http", "https"))
    monkeypatch.setenv("OPENRAG_API_KEY", server.key)
    with server:
        with pytest.raises(EvalError, match="SSL_CERT_FILE"):
            OpenRAG(LLM(), 3).search(["How long?"])
        authority.cert_pem.write_to_path("ca.pem")
        monkeypatch.setenv("SSL_CERT_FILE", "ca.pem")
        assert OpenRAG(LLM(), 3).search(["How long?"])[0]
