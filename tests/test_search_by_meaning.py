"""Embeddings over real HTTP, and the searches that use them, on both stores."""

import json
import random
import zlib
from pathlib import Path

import numpy as np
import pytest

from evals_lie import LLM, EvalError, blame
from evals_lie.rag.knobs import open_store, read_knobs, read_search
from evals_lie.rag.system import Chunk

from servers import Raw, failure
from support import cli, cli_json, write

KNOWN = {
    "Faulty goods are replaced for 12 months.": [3, 0, 0],
    "Part 77 costs $4.": [0, 0, 5],
    "Part 88 costs $6.": [0, 2, 0.1],
    "Any guarantee?": [1, 0.1, -0.1],
    "What is 77?": [0.2, 1, 0],
}
FAULTS, PART_77, PART_88 = CHUNKS = [Chunk("a", text) for text in list(KNOWN)[:3]]
ROWS = [{"question": "Any guarantee?", "reference": "A year.", "evidence": "12 months"}]


def vectors(rows, indexes=None):
    numbered = zip(indexes or range(len(rows)), rows, strict=True)
    data = [{"index": index, "embedding": row} for index, row in numbered]
    return Raw({"data": data[::-1], "usage": {"prompt_tokens": 7}})


def vector_of(text):
    dice = random.Random(zlib.crc32(text.encode()))
    return KNOWN.get(text) or [dice.gauss(0, 1) for _ in range(3)]


@pytest.fixture
def embedder(model, monkeypatch):
    monkeypatch.setenv("EMBEDDING_MODEL", "tiny")
    chat = model.rule
    model.rule = lambda body: (
        vectors(list(map(vector_of, body["input"]))) if "input" in body else chat(body)
    )
    return model


@pytest.fixture(params=["sqlite", "opensearch"])
def store(request, embedder):
    if request.param == "opensearch":
        request.getfixturevalue("opensearch")
    return request.param


@pytest.fixture
def docs():
    for number, chunk in enumerate(CHUNKS):
        write(f"docs/{number}.md", chunk.text)
    return "docs"


def test_vectors_are_ordered_normalised_batched_and_asked_for_once(embedder):
    llm, texts = LLM(), [f"text {n}" for n in range(150)]
    found = llm.embed([FAULTS.text, *texts, PART_77.text, FAULTS.text])
    assert found[[0, -2, -1]].tolist() == [[1, 0, 0], [0, 0, 1], [1, 0, 0]]
    assert np.linalg.norm(found, axis=1) == pytest.approx(1)
    assert llm.embed(texts).tolist() == found[1:-2].tolist()
    assert sorted(len(body["input"]) for body in embedder.requests) == [24, 64, 64]
    assert (llm.usage.calls, llm.usage.tokens_in) == (3, 21)


def test_a_replay_gives_the_same_vectors(embedder, monkeypatch):
    live = LLM(record="r.jsonl").embed(["a", "b"])
    LLM(record="r.jsonl").embed(["b", "c"])
    assert [body["input"] for body in embedder.requests] == [["a", "b"], ["c"]]
    monkeypatch.setenv("EMBEDDING_MODEL", "other")
    LLM(record="r.jsonl").embed(["a"])
    assert embedder.requests[-1] == {
        "model": "other",
        "input": ["a"],
        "encoding_format": "float",
    }
    monkeypatch.setenv("EMBEDDING_MODEL", "tiny")
    replay = LLM(replay="r.jsonl")
    assert replay.embed(["b", "a"]).tolist() == live[::-1].tolist()
    assert replay.model("judge") != "tiny"
    with pytest.raises(EvalError, match='"d" is not in the recording'):
        replay.embed(["a", "d"])


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (vectors([[1, 0]]), "number of vectors from tiny is 1, but .* was 2"),
        (vectors([[1, 0]] * 3), "number of vectors from tiny is 3"),
        (vectors([[1, 0], [0, 1]], [1, 1]), "for each index"),
        (vectors([[1, 0], [0, 1, 0]]), '"b" has 3 dimensions, but earlier ones have 2'),
        (vectors([[1, 0], [0, 0]]), '"b" is zero'),
        (vectors([[1, 0], []]), "zero|number of vectors"),
        (vectors([[1, 0], [1, None]]), "non-number"),
        (vectors([[1, 0], [[1, 0], [0, 1]]]), "list of numbers"),
        (vectors([[1, 0], "AAAA"]), "list of numbers"),
        (Raw({"data": None}), "list of numbers"),
        (Raw({"embedding": [1, 0]}), "list of numbers"),
        ("A chat model's words.", "list of numbers"),
        (Raw("<html>Sign in</html>"), "did not send JSON"),
        (Raw({"error": {"code": 400, "message": "too long"}}), "too long"),
        (failure(401), "Check LLM_API_KEY"),
        (failure(404), r"Check EMBEDDING_MODEL \(tiny\)"),
    ],
)
def test_a_bad_reply_stops_the_run_and_is_not_recorded(embedder, reply, message):
    embedder.says(reply)
    with pytest.raises(EvalError, match=message):
        LLM(record="r.jsonl").embed(["a", "b"])
    assert Path("r.jsonl").read_text() == ""


def test_a_batch_that_is_too_large_for_the_server_is_halved(embedder):
    usual, texts = embedder.rule, [f"text {n}" for n in range(40)]
    wanted = LLM().embed(texts)
    embedder.rule = lambda body: failure(413) if body["input"][16:] else usual(body)
    assert (LLM().embed(texts) == wanted).all()


def test_a_passing_fault_is_retried(embedder):
    embedder.script = [failure(503)]
    assert LLM().embed([FAULTS.text]).tolist() == [[1, 0, 0]]


def test_a_model_that_changed_since_the_recording_is_noticed(embedder):
    LLM(record="r.jsonl").embed(["a"])
    embedder.says(vectors([[1, 0]]))
    with pytest.raises(EvalError, match="has 2 dimensions, but earlier ones have 3"):
        LLM(record="r.jsonl").embed(["a", "b"])


def test_each_source_says_how_to_get_embeddings(model):
    LLM(record="chat.jsonl").answer("Hello?")
    for source, message in [
        ({}, "Set EMBEDDING_MODEL"),
        ({"mock": True}, "needs a recording or a model"),
        ({"replay": "chat.jsonl"}, "recording holds none"),
    ]:
        with pytest.raises(EvalError, match=message):
            LLM(**source).embed(["a"])
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("search", "guarantee", "part"),
    [
        ("words", [], [PART_77]),
        ("meaning", [FAULTS, PART_88, PART_77], [PART_88, FAULTS, PART_77]),
        ("hybrid", [FAULTS, PART_88, PART_77], [PART_77, PART_88, FAULTS]),
    ],
)
def test_each_search_ranks_in_its_own_way(store, search, guarantee, part):
    index = open_store(store, LLM(), search=search)
    index.ingest(CHUNKS)
    assert index.search(["Any guarantee?", "What is 77?"], 5) == [guarantee, part]


@pytest.mark.parametrize("search", ["meaning", "hybrid"])
def test_ties_keep_their_order_and_k_reorders_nothing(store, search):
    twins = [Chunk(str(n), FAULTS.text) for n in range(7)]
    others = [Chunk("b", f"guarantee {'x ' * (n % 9)}{n}") for n in range(250)]
    index = open_store(store, LLM(), search=search)
    index.ingest(others + twins)
    assert index.search([FAULTS.text], 5) == [twins[:5]]
    [everything] = index.search(["Any guarantee?"], 1000)
    assert len(everything) == len(set(everything)) == 257
    for k in (1, 3, 120):
        assert index.search(["Any guarantee?"], k) == [everything[:k]]


def test_opensearch_ranks_as_memory_does(embedder, opensearch):
    chunks, llm = [Chunk("a", f"chunk {n}") for n in range(200)], LLM()
    found = []
    for name in ("sqlite", "opensearch"):
        index = open_store(name, llm, search="meaning")
        index.ingest(chunks)
        found.append(index.search([f"question {n}" for n in range(20)], 10))
    assert found[0] == found[1]


def test_an_index_of_another_model_or_of_none_is_refused(
    embedder, opensearch, monkeypatch
):
    def search_in(built):
        ours = open_store("opensearch", LLM(), search="meaning")
        ours.by_words.index = built.index
        return ours.search(["Any guarantee?"], 1)

    words = open_store("opensearch", LLM())
    words.ingest(CHUNKS)
    with pytest.raises(EvalError, match="holds no vectors"):
        search_in(words)
    meaning = open_store("opensearch", LLM(), search="meaning")
    meaning.ingest(CHUNKS)
    assert search_in(meaning.by_words) == [[FAULTS]]
    monkeypatch.setenv("EMBEDDING_MODEL", "other")
    with pytest.raises(EvalError, match=r"holds vectors from tiny.* from other"):
        search_in(meaning.by_words)
    words.ingest(CHUNKS)
    assert list(opensearch.get(f"/{opensearch.prefix}*").json()) == [words.index]


def test_a_pipeline_file_may_name_a_search():
    path = write("p.toml", "k = 3\nchunk_words = 40\n")
    assert read_search(path) == "words"
    write(path, 'k = 3\nchunk_words = 40\nsearch = "hybrid"')
    assert (read_knobs(path), read_search(path)) == ((3, 40), "hybrid")
    write(path, "search = [1]")
    with pytest.raises(EvalError, match=r"p\.toml: set search to"):
        read_search(path)


def test_blame_names_its_search_and_replays_it(embedder, docs):
    command = ["blame", write("q.jsonl", ROWS), "--docs", docs, "--retrieval-only"]
    code, found = cli_json(*command)
    assert (code, found["search"], embedder.requests) == (1, "words", [])
    command += ["--search", "meaning"]
    code, found = cli_json(*command, "--record", "r.jsonl")
    assert (code, found["source"], found["embedding_model"]) == (0, "live", "tiny")
    done = cli(*command, "--replay", "r.jsonl")
    assert (
        done.code == 0 and "replay (tiny)" in done.out and "Search meaning" in done.out
    )
    assert len(embedder.requests) == 2
    done = cli(*command, "--mock")
    assert done.code == 2 and "needs a recording or a model" in done.err


def test_tracing_a_miss_embeds_nothing_more(embedder, docs):
    rows = [{"question": "What is 77?", "evidence": text} for text in ("$4", "$5")]
    rows[1]["reference"] = "Part 77 costs $5."
    report = blame(rows, docs=docs, search="meaning", k=1, retrieval_only=True)
    assert "ranked at 3, below k=1" in report.findings[0].cause
    assert "Part 77 costs $4." in json.dumps(report.to_dict()["cases"][1])
    assert len(embedder.requests) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"docs": "docs", "search": "vector"}, "words, meaning or hybrid"),
        ({"search": "meaning"}, "--search"),
        ({"search": "hybrid", "openrag": True}, "--search"),
    ],
)
def test_a_search_that_would_not_be_used_is_refused(docs, options, message):
    with pytest.raises(EvalError, match=message):
        blame(ROWS, retrieval_only=True, **options)


@pytest.mark.parametrize(
    ("usage", "counted"),
    [
        ({"prompt_tokens": 7, "cost": 0.1}, (7, 0.1)),
        ({"prompt_tokens": "many", "cost": "0.1"}, (0, None)),
        ("unknown", (0, None)),
    ],
)
def test_odd_usage_figures_lose_no_vector(embedder, usage, counted):
    embedder.rule = lambda _: Raw({"data": [{"embedding": [1, 0]}], "usage": usage})
    llm = LLM()
    assert llm.embed(["a"]).tolist() == [[1, 0]]
    assert (llm.usage.tokens_in, llm.usage.cost) == counted
