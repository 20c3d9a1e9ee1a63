"""LangGraph's PostgresStore or mem0, in their own environment, driven by lines of JSON.

Each call is timed here, around the library's own function, so the pipe costs them nothing.
"""

import json
import logging
import os
import sys
import time
import uuid
from importlib.metadata import version
from pathlib import Path
from typing import Any

from benchmarks.vectors import CachedVectors

DIMENSIONS = 384


class LangGraph:
    package = "langgraph-checkpoint-postgres"

    def __init__(self, address: str, vectors: CachedVectors) -> None:
        from langgraph.store.postgres import PostgresStore

        def embed(texts: list[str]) -> list[list[float]]:
            return [vector.tolist() for vector in vectors.embed(list(texts))]

        index = {"dims": DIMENSIONS, "embed": embed, "fields": ["text"]}
        self._opened = PostgresStore.from_conn_string(address, index=index)
        self._store = self._opened.__enter__()
        self._store.setup()

    def write(self, writes: list[dict[str, Any]]) -> list[str]:
        from langgraph.store.base import PutOp

        puts = [PutOp((w["owner_id"],), uuid.uuid4().hex, {"text": w["content"]}) for w in writes]
        self._store.batch(puts)
        return [put.key for put in puts]

    def recall(self, owner_id: str, query: str, top_k: int) -> list[str]:
        return [item.key for item in self._store.search((owner_id,), query=query, limit=top_k)]


class Mem0:
    package = "mem0ai"

    def __init__(self, address: str, vectors: CachedVectors) -> None:
        import psycopg
        from mem0 import Memory

        store = {"connection_string": address, "embedding_model_dims": DIMENSIONS}
        # Neither client is ever called: `infer` is off, and the embedder is replaced below.
        unused = {"provider": "openai", "config": {"api_key": "unused"}}
        self._memory = Memory.from_config(
            {
                "vector_store": {"provider": "pgvector", "config": store},
                "llm": unused,
                "embedder": unused,
            }
        )
        self._memory.embedding_model.embed = lambda text, *_: vectors.embed([text.strip()])[
            0
        ].tolist()
        self._memory.vector_store.create_col()
        with psycopg.connect(address) as connection:
            connection.execute(
                "CREATE INDEX IF NOT EXISTS by_owner ON mem0 ((payload->>'user_id'))"
            )

    def write(self, writes: list[dict[str, Any]]) -> list[str]:
        added = [self._memory.add(w["content"], user_id=w["owner_id"], infer=False) for w in writes]
        return [result["results"][0]["id"] for result in added]

    def recall(self, owner_id: str, query: str, top_k: int) -> list[str]:
        found = self._memory.search(query, filters={"user_id": owner_id}, top_k=top_k)
        return [result["id"] for result in found["results"]]


def main(name: str, address: str, folder: str) -> None:
    logging.getLogger("mem0").setLevel(logging.ERROR)  # it warns that spaCy, an extra, is absent
    assert os.environ["MEM0_TELEMETRY"] == "False"
    peer = {"langgraph": LangGraph, "mem0": Mem0}[name](address, CachedVectors(Path(folder)))
    print(json.dumps(version(peer.package)), flush=True)
    for line in sys.stdin:
        method, arguments = json.loads(line)
        started = time.perf_counter()
        result = getattr(peer, method)(*arguments)
        print(json.dumps([result, time.perf_counter() - started]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
