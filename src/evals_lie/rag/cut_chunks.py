"""Does the embedding model read each chunk to its end? Ollama cuts one in silence.

No reply shows the cut. But words that are added after it leave the vector as it was,
while the same words at the start change it.
"""

import re
from collections.abc import Sequence
from heapq import nlargest

from evals_lie.errors import Doubt
from evals_lie.llm import LLM
from evals_lie.llm.embeddings import CannotEmbed
from evals_lie.rag.system import Chunk

_TRIED = 16
_FEWEST_TOKENS = 100  # Even small models read 128.
_SAME = 0.9999  # A cosine. A text that is embedded twice can differ by rounding.
_ADDED = "Zebras juggle purple volcanoes while the orchestra naps. " * 5


def doubts_about_cuts(llm: LLM, chunks: Sequence[Chunk]) -> list[Doubt]:
    longest = nlargest(_TRIED, chunks, key=_rough_tokens)
    tried = [chunk for chunk in longest if _rough_tokens(chunk) >= _FEWEST_TOKENS]
    if not tried:
        return []
    try:
        plain = llm.embed([chunk.text for chunk in tried])
        # Less the last character, so that a chunk which just fits is not counted.
        after = llm.embed([f"{chunk.text[:-1]} {_ADDED}" for chunk in tried])
        before = llm.embed([f"{_ADDED}{chunk.text}" for chunk in tried])
    except CannotEmbed:  # A server that refuses long texts, or an older recording.
        return []
    cut = [
        chunk
        for at, chunk in enumerate(tried)
        if plain[at] @ after[at] > _SAME > plain[at] @ before[at]
    ]
    if not cut:
        return []
    return [
        Doubt(
            f"{llm.model('embedding')} does not read to the end of {len(cut)} of the "
            f"{len(tried)} longest chunks, such as one in {cut[0].document}. A search "
            "by meaning cannot see the rest of them.",
            "Lower --chunk-words, or set EMBEDDING_MODEL to one that reads more.",
        )
    ]


def _rough_tokens(chunk: Chunk) -> int:
    return len(re.findall(r"[A-Za-z]{1,7}|\S", chunk.text))
