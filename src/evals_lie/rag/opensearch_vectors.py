"""Exact nearest neighbours on OpenSearch, by a script that needs no plugin."""

from base64 import b64encode
from collections.abc import Sequence
from typing import Any

from evals_lie.errors import EvalError
from evals_lie.llm.embeddings import Vectors
from evals_lie.rag.opensearch import MADE_BY_US, MAPPINGS, OpenSearchStore
from evals_lie.rag.system import Chunk

# The vector is bytes, as a field of numbers would reach the script sorted by size.
# OpenSearch refuses a negative score, so 2 is added to the cosine.
_COSINE = """
    BytesRef stored = doc['vector'].value;
    byte[] bytes = stored.bytes;
    List question = params.question;
    double cosine = 0;
    for (int i = 0; i < question.size(); i++) {
        int at = stored.offset + 4 * i;
        int bits = bytes[at] << 24 | (bytes[at + 1] & 255) << 16
            | (bytes[at + 2] & 255) << 8 | bytes[at + 3] & 255;
        cosine += Float.intBitsToFloat(bits) * (double) question.get(i);
    }
    return cosine + 2;
"""


class OnOpenSearch(OpenSearchStore):
    def hold(self, chunks: Sequence[Chunk], vectors: Vectors, model: str) -> None:
        field = {"vector": {"type": "binary", "doc_values": True}}
        mappings = {
            "_meta": MADE_BY_US | {"embedding": _space(model, vectors)},
            "_source": {"excludes": ["vector"]},
            "properties": MAPPINGS["properties"] | field,
        }
        packed = (b64encode(row.astype(">f4").tobytes()).decode() for row in vectors)
        self._rebuild(chunks, mappings, ({"vector": one} for one in packed))

    def nearest(self, vectors: Vectors, k: int, model: str) -> list[list[Chunk]]:
        with self._explained():
            found = self._client.indices.get_mapping(index=self.index)[self.index]
            held = found["mappings"].get("_meta", {}).get("embedding", "no vectors")
        if held != (wanted := _space(model, vectors)):
            raise EvalError(
                f"The index {self.index} holds {held}, but the questions are "
                f"{wanted}. Ingest again, or set EMBEDDING_MODEL to the index's."
            )
        return self._ask([_query(vector.tolist()) for vector in vectors], k)


def _space(model: str, vectors: Vectors) -> str:
    return f"vectors from {model}, of {vectors.shape[1]} dimensions"


def _query(vector: list[float]) -> dict[str, Any]:
    script = {"source": _COSINE, "params": {"question": vector}}
    return {"script_score": {"query": {"match_all": {}}, "script": script}}
