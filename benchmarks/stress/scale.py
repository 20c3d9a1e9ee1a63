"""Recall among ten times as many owners, each of the same size."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any
from unittest.mock import patch

from benchmarks.speed import Timings, milliseconds
from benchmarks.stress import texts
from benchmarks.stress.population import OWNER_SIZE, Population
from benchmarks.systems import InProcess, OverHttp, System, new_tenant, web_server
from benchmarks.vectors import CachedVectors
from memories import sql
from memories.providers import embeddings
from memories.recall import cache
from memoryhub.runtime import database

TARGET = 1.5
RECALLS = 2_000
#: More owners than a process's cache holds.
WARM_UP = 2_500
HTTP, WARM, COLD = "over HTTP with the model", "in process", "in process, nobody cached"
#: WARM is only reported: it compares a cache that holds every owner with one that cannot.
CHECKED = (HTTP, COLD)


def measure(folder: Path, options: Namespace) -> dict[str, Any]:
    rng, sizes = Random(options.seed), []
    queries = [texts.question(rng) for _ in range(min(RECALLS, options.owners))]
    CachedVectors.save(folder, queries, embeddings.embedder().embed(queries))
    vectors = CachedVectors(folder)

    def recalls(system: System, before: Callable[[], None] = lambda: None) -> Timings:
        seconds, found = [], 0
        for query in queries:
            before()
            found += len(system.recall(population.anybody(rng), query))
            seconds.append(system.seconds)
        return milliseconds(seconds) | {"results": round(found / len(queries), 1)}

    def warmed(system: System) -> System:
        """As after hours of service: whoever is still not cached does not fit."""
        for owner in population.everybody()[:WARM_UP]:
            system.recall(owner, queries[0])
        return system

    with database.ready():
        agent, secret = new_tenant("scale")
        population = Population(agent, rng)
        for owners in (options.owners // 10, options.owners):
            population.grow(owners)
            with web_server(None) as (port, _process):
                times = {HTTP: recalls(warmed(OverHttp(port, secret)))}
            with patch.object(embeddings, "embedder", lambda: vectors):
                times[WARM] = recalls(warmed(InProcess(agent)))
                times[COLD] = recalls(InProcess(agent), cache.clear)
            [(size,)] = sql.run("SELECT pg_database_size(current_database())")
            counts = {"owners": owners, "memories": population.memories()}
            sizes.append(counts | {"database_mb": size // 10**6, "recall_ms": times})

    small, large = (each["recall_ms"] for each in sizes)
    ratios = {way: round(float(large[way]["p95"] / small[way]["p95"]), 2) for way in small}
    return {
        "sizes": sizes,
        "p95_ratio": ratios,
        "checks": {
            "every memory is there": all(s["memories"] == s["owners"] * OWNER_SIZE for s in sizes),
            "recalls find memories": all(
                t[way]["results"] > 1 for t in (small, large) for way in t
            ),
            **{f"p95 within {TARGET} times, {way}": ratios[way] <= TARGET for way in CHECKED},
        },
    }
