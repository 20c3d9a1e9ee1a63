"""The texts that speed is measured on, drawn from the evaluation sets by a fixed seed."""

import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from tqdm import tqdm

from benchmarks.vectors import CachedVectors
from memories.evaluation.sets import EvaluationSet
from memories.providers.embeddings import embedder

BIG, BIG_SIZE = "big", 10_000
SMALL_OWNERS, SMALL_SIZE = 100, 100
SPARE = 1_000
QUERIES = 1_100
START = datetime(2024, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Corpus:
    #: 20,000 writes: one owner of 10,000 and a hundred of 100, mixed as they would arrive.
    writes: list[dict[str, Any]]
    #: Texts that are not among them.
    spare: list[str]
    queries: list[str]

    @property
    def texts(self) -> list[str]:
        return [write["content"] for write in self.writes]

    @classmethod
    def draw(cls, sets: list[EvaluationSet]) -> "Corpus":
        rng = random.Random(0)
        texts = list(dict.fromkeys(s.content for labelled in sets for s in labelled.statements))
        wanted = BIG_SIZE + SMALL_OWNERS * SMALL_SIZE + SPARE
        # The sets are too small, so the rest join the halves of two texts.
        distinct = dict.fromkeys(texts)
        while len(distinct) < wanted:
            one, other = rng.sample(texts, 2)
            if one.isascii() == other.isascii():
                distinct[f"{one[: len(one) // 2]} {other[len(other) // 2 :]}".strip()] = None
        contents = rng.sample(list(distinct), wanted)

        owners = [BIG] * BIG_SIZE + [f"small-{n:03}" for n in range(SMALL_OWNERS)] * SMALL_SIZE
        rng.shuffle(owners)
        writes = [write(n, *pair) for n, pair in enumerate(zip(owners, contents, strict=False))]
        queries = list(dict.fromkeys(p.query for labelled in sets for p in labelled.probes))
        return cls(writes, contents[len(writes) :], rng.sample(queries, QUERIES))


def write(number: int, owner_id: str, content: str) -> dict[str, Any]:
    when = START + timedelta(minutes=30 * number)
    source = {"session_id": when.date().isoformat()}
    return {
        "owner_id": owner_id,
        "content": content,
        "occurred_at": when.isoformat(),
        "source": source,
    }


def embed_ahead(sets: list[EvaluationSet], corpus: Corpus, folder: Path) -> CachedVectors:
    if any(folder.iterdir()):  # an earlier part of the run has done it
        return CachedVectors(folder)
    texts = [*corpus.texts, *corpus.spare]
    for labelled in sets:
        texts += [s.content for s in labelled.statements] + [p.query for p in labelled.probes]
        texts += labelled.off_topic
    texts = list(dict.fromkeys(texts))
    vectors = [embedder().embed([text])[0] for text in tqdm(texts, "Embedding", leave=False)]
    CachedVectors.save(folder, texts, vectors)
    return CachedVectors(folder)
