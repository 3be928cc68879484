import base64
import ssl

import pytest
import trustme

from evals_lie import LLM, EvalError
from evals_lie.matching import Corpus, has_phrase
from evals_lie.rag.documents import Document, Library, read_library
from evals_lie.rag.knobs import open_store
from evals_lie.rag.pipeline import Pipeline
from evals_lie.rag.system import Chunk
from evals_lie.rag.tracing import Tracer

from servers import Raw, Server

CHUNKS = [Chunk("a", "Returns take 14 days."), Chunk("b", "Shipping costs $9.")]


@pytest.fixture(params=["sqlite", "opensearch"])
def store(request):
    if request.param == "opensearch":
        request.getfixturevalue("opensearch")
    return open_store(request.param, LLM())


def test_words_are_stemmed_and_operators_are_only_text(store):
    store.ingest(CHUNKS)
    questions = [
        "returned?",
        '"(ship* NOT -cost^ NEAR/2 text:',
        "\"'()[]{}*?",
        "OR _",
        "",
    ]
    assert store.search(questions, 3) == [CHUNKS[:1], CHUNKS[1:], [], [], []]
    assert store.search(["days " + " ".join(f"w{n}" for n in range(3000))], 3) == [
        CHUNKS[:1]
    ]


def test_an_accent_matches_however_it_is_stored(store):
    store.ingest([Chunk("a", "cr\u00e8me")])
    assert store.search(["cre\u0300me"], 1) == [[Chunk("a", "cr\u00e8me")]]


def test_ties_keep_their_order_across_batches(store):
    twins = [Chunk(str(n), "same words") for n in range(2500)]
    store.ingest(twins)
    assert store.search(["words"] * 120, 5) == [twins[:5]] * 120


def test_ingesting_again_leaves_no_duplicate_or_stale_chunk(store):
    store.ingest(CHUNKS)
    store.ingest(CHUNKS[:1])
    assert store.search(["returns shipping"], 9) == [CHUNKS[:1]]


def test_a_rare_word_and_a_short_chunk_rank_higher(store):
    texts = ["the desk and lamp for sale", "the lamp", "the chair", "the sofa", "chair"]
    chunks = [Chunk("a", text) for text in [*texts, "a chair", "rug", "mat", "bin"]]
    store.ingest(chunks)
    assert store.search(["lamp", "sofa chair"], 1) == [[chunks[1]], [chunks[3]]]


def test_a_corpus_finds_what_a_look_at_each_text_does():
    texts = [
        *("Within 14 days", "within **14** DAYS", "14", "$1,000.00 off", "$1000 off"),
        *("re**fund**s", "refunds", "[a page](http://shop.example/x)", "shop.example"),
        *(
            "e-mail us",
            "e - mail",
            "Stra\u00dfe",
            "strasse",
            "14天内 退货",
            "内退货",
            "",
        ),
    ]
    corpus = Corpus(texts)
    for phrase in texts:
        assert corpus.saying(phrase) == {t for t in texts if has_phrase(t, phrase)}


def test_the_replica_count_can_be_set(opensearch, monkeypatch):
    def ingest(replicas):
        monkeypatch.setenv("OPENSEARCH_REPLICAS", replicas)
        open_store("opensearch", LLM()).ingest(CHUNKS)
        [index] = opensearch.get(f"/{opensearch.prefix}*").json().values()
        return index["settings"]["index"]["number_of_replicas"]

    assert (ingest(""), ingest("2")) == ("0", "2")
    with pytest.raises(EvalError, match="OPENSEARCH_REPLICAS"):
        ingest("-1")
    with pytest.raises(EvalError, match=r"would add \[10000\] total"):
        ingest("9999")


class ZoneBalanced(Server):
    """Refuses an index in the words of OpenSearch 3.5 with three forced zones."""

    def answer(self, request, data):
        if request.command == "GET":
            return Raw({"version": {"number": "3.5.0"}} if request.path == "/" else {})
        reason = (
            "Validation Failed: 1: expected total copies needs to be a multiple of "
            "total awareness attributes [3];"
        )
        error = {"type": "validation_exception", "reason": reason}
        return Raw({"error": {"root_cause": [error], **error}, "status": 400}, 400)


def test_a_zone_balanced_cluster_gives_its_reason_and_our_remedy(monkeypatch):
    with ZoneBalanced() as server:
        monkeypatch.setenv("OPENSEARCH_URL", server.url)
        with pytest.raises(EvalError, match=r"attributes \[3\].*OPENSEARCH_REPLICAS"):
            open_store("opensearch", LLM()).ingest(CHUNKS)


def test_only_its_own_indexes_are_touched(opensearch):
    foreign = [opensearch.prefix, f"{opensearch.prefix}-123"]
    for name in foreign:
        opensearch.put(f"/{name}/_doc/1", json={"mine": True}).raise_for_status()
    llm, progress = LLM(), []
    llm.on_progress = lambda *step: progress.append(step)
    older, lessons, newer = (
        open_store("opensearch", llm, s) for s in ("", "-lessons", "")
    )
    for store in (older, lessons, newer):
        store.ingest(CHUNKS)

    left = set(opensearch.get(f"/{opensearch.prefix}*").json())
    assert left == {*foreign, lessons.index, newer.index}
    assert all(opensearch.get(f"/{name}/_doc/1").json()["found"] for name in foreign)
    assert progress == [(2, 2)] * 3
    with pytest.raises(EvalError, match="OPENSEARCH_INDEX"):
        older.search(["returns"], 1)


def test_a_failed_ingest_leaves_the_last_index_alone(opensearch):
    store = open_store("opensearch", LLM())
    store.ingest(CHUNKS)
    with pytest.raises(EvalError, match=r"failed to index.*immense term"):
        store.ingest([Chunk("name too long" * 9000, "text")])
    assert store.search(["returns"], 1) == [CHUNKS[:1]]
    assert len(opensearch.get(f"/{opensearch.prefix}*").json()) == 1


class Gateway(Server):
    """TLS and a password in front of the real OpenSearch, which here has neither."""

    def __init__(self, authority, upstream):
        super().__init__()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("127.0.0.1").configure_cert(context)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url, self.upstream = self.url.replace("http", "https"), upstream

    def answer(self, request, data):
        if (
            request.headers["Authorization"]
            != f"Basic {base64.b64encode(b'me:pa:ss').decode()}"
        ):
            return Raw("Unauthorized", 401)
        kind = {"Content-Type": "application/json"}
        reply = self.upstream.request(
            request.command, request.path, content=data, headers=kind
        )
        return Raw(reply.text, reply.status_code)


def test_credentials_and_tls_come_from_the_settings(opensearch, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path("ca.pem")

    def search(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"OPENSEARCH_{name}", value)
        store = open_store("opensearch", LLM())
        store.ingest(CHUNKS)
        return store.search(["returns"], 1)

    with Gateway(authority, opensearch) as gateway:
        with pytest.raises(EvalError, match="OPENSEARCH_CA_CERTS"):
            search(URL=gateway.url)
        with pytest.raises(EvalError, match="OPENSEARCH_PASSWORD"):
            search(CA_CERTS="ca.pem", USER="me", PASSWORD="wrong")
        assert search(PASSWORD="pa:ss") == [CHUNKS[:1]]
        assert search(CA_CERTS="", VERIFY_CERTS="false") == [CHUNKS[:1]]


class SmallInstance(Server):
    """The real OpenSearch behind AWS's limit on a request, with a slow search."""

    def __init__(self, upstream):
        super().__init__()
        self.upstream, self.limit, self.search_seconds = upstream, 10 * 2**20, 0

    def answer(self, request, data):
        if len(data) > self.limit:
            return Raw({"Message": f"Request size exceeded {self.limit} bytes"}, 413)
        if "_msearch" in request.path:
            self.closing.wait(self.search_seconds)
        kind = {"Content-Type": "application/json"}
        reply = self.upstream.request(
            request.command, request.path, content=data, headers=kind
        )
        return Raw(reply.text, reply.status_code)


def test_large_chunks_fit_a_small_instance(opensearch, monkeypatch):
    large = [Chunk("big", f"{n} {'-' * 12_000}") for n in range(1000)]
    with SmallInstance(opensearch) as server:
        monkeypatch.setenv("OPENSEARCH_URL", server.url)
        store = open_store("opensearch", LLM())
        store.ingest(large + CHUNKS)
        assert store.search(["returns"], 1) == [CHUNKS[:1]]
        server.limit = 5000
        with pytest.raises(EvalError, match="max_content_length"):
            store.ingest(large)


def test_a_slow_search_is_not_taken_for_a_dead_server(opensearch, monkeypatch):
    built = open_store("opensearch", LLM())
    built.ingest(CHUNKS)
    with SmallInstance(opensearch) as server:
        monkeypatch.setenv("OPENSEARCH_URL", server.url)
        monkeypatch.setenv("OPENSEARCH_TIMEOUT", "0.3")
        store = open_store("opensearch", LLM())
        store.index, server.search_seconds = built.index, 30
        with pytest.raises(EvalError, match="Raise OPENSEARCH_TIMEOUT"):
            store.search(["returns"], 1)


def test_a_server_that_is_no_opensearch_is_named(openrag, monkeypatch):
    monkeypatch.setenv("OPENSEARCH_URL", openrag.url)
    with pytest.raises(EvalError, match="Check OPENSEARCH_URL"):
        open_store("opensearch", LLM()).ingest(CHUNKS)


def pipeline(store, *pages):
    library = Library([Document(str(n), page) for n, page in enumerate(pages)])
    return Pipeline(LLM(), store, library, "", 1, 200)


@pytest.mark.parametrize(
    ("filler", "fact", "question"),
    [
        ("本店每天早上开门营业。", "商品签收后14天内可以退货。", "几天内可以退货"),
        ("店は毎朝開きます。", "ギフトカードは返品できません。", "カードの返品"),
        ("ร้านเปิดทุกวัน ", "คุณสามารถคืนเงินได้", "ขอคืนเงิน"),
    ],
)
def test_a_page_without_spaces_is_cut_and_searched(store, filler, fact, question):
    rag = pipeline(store, filler * 100 + fact + filler * 100)
    assert max(len(chunk.text) for chunk in rag.chunks) < 400
    [[best], _] = rag.search([question, question * 900])
    assert fact in best.text


@pytest.mark.parametrize(
    ("evidence", "passage"),
    [
        ("We ship to Canada.", "We ship to Canada and Mexico."),
        ('"within 14 days"', "within _14_ days"),
        ('"Gift cards never expire. Sale items are final"', "Sale items are final"),
        ("14天内可以退货。", "签收后14天内可以退货"),
    ],
)
def test_mistyped_evidence_is_shown_its_nearest_passage(store, evidence, passage):
    rag = pipeline(
        store,
        "We ship to Canada and Mexico. Return it within _14_ days of delivery.",
        "Gift cards\nnever expire. Sale items are final.",
        "商品签收后14天内可以退货或换货。",
    )
    cause = Tracer(rag).trace("?", evidence).cause
    assert "exact words" in cause
    assert passage in cause


def test_a_linked_folder_is_read_once(tmp_path):
    docs, shared = tmp_path / "docs", tmp_path / "shared"
    for folder in (docs / "own", shared):
        folder.mkdir(parents=True)
        (folder / "page.md").write_text("Words.")
    links = {"alias": docs / "own", "linked": shared, "loop": docs, "up": tmp_path}
    for name, target in links.items():
        (docs / name).symlink_to(target)
    names = [document.name for document in read_library(docs).documents]
    assert names == ["linked/page.md", "own/page.md"]
    assert "up: it links" in str(*read_library(docs).doubts)
