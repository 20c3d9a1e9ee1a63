"""The parts of the benchmark, in order."""

import os
import platform
import sys
from contextlib import AbstractContextManager, ExitStack
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any
from unittest.mock import patch

from audit.actors import Actor
from benchmarks import (
    adapters,
    audit_log,
    commands,
    conversations,
    crowd,
    forgetting,
    lookalikes,
    mem0_client,
    pages,
    reading,
    routes,
    scrub,
    situations,
    speed,
    transfer,
)
from benchmarks.corpus import Corpus, embed_ahead
from benchmarks.systems import InProcess, OverHttp, ThroughClient, new_tenant, peer, web_server
from benchmarks.vectors import CachedVectors
from memories.db import sql
from memories.evaluation.reading import files_in
from memories.evaluation.scoring import evaluate
from memories.evaluation.sets import read_sets
from memories.index import cache
from memories.providers import embeddings
from memoryhub.runtime.startup import loading

OURS, HTTP, LANGGRAPH, MEM0 = "memoryhub", "memoryhub over HTTP", "LangGraph", "mem0"
CLIENT = "memoryhub's Python client"
PEERS = {LANGGRAPH: "langgraph", MEM0: "mem0"}
SIZES = (10_000, 100_000)


class Run:
    def __init__(self, data: Path, peer_python: Path, vectors: Path) -> None:
        self.data, self.peer_python, self.folder = data, peer_python, vectors
        self.sets = read_sets(data)
        self.corpus = Corpus.draw(self.sets)
        self.agent, self.secret = new_tenant("speed")
        self.results: dict[str, Any] = {
            "environment": {
                "cores": os.cpu_count(),
                "platform": f"{platform.system()} {platform.machine()}",
                "python": platform.python_version(),
                "postgresql": sql.run("SHOW server_version")[0][0],
                "model": embeddings.model_name(),
            }
        }

    @cached_property
    def vectors(self) -> CachedVectors:
        return embed_ahead(self.sets, self.corpus, self.folder)

    def speed(self) -> None:
        with self._cached_vectors():
            self.beside_peers()
            self.alone()

    def transfer(self) -> None:
        _say("Import and export")
        self.results["transfer"] = transfer.transfer()

    def _cached_vectors(self) -> AbstractContextManager[Any]:
        vectors = self.vectors
        return patch.object(embeddings, "embedder", lambda: vectors)

    def beside_peers(self) -> None:
        _say("Speed beside the peers")
        with ExitStack() as stack:
            peers = {name: stack.enter_context(self._peer(name, "speed")) for name in PEERS}
            self.results["peers"] = {name: each.version for name, each in peers.items()}
            systems = {OURS: InProcess(self.agent), **peers}
            self.results["batch_write_ms_per_memory"] = speed.load(systems, self.corpus)
            speed.settle("memoryhub", *(f"speed_{name}" for name in PEERS.values()))

            with web_server(None) as (port, _process):
                client = ThroughClient(port, self.secret)
                self._recall("with_the_model", {CLIENT: client}, peers)
                for size in speed.OWNERS:
                    self.results[f"turn_ms_{size}"] = speed.turns(client, self.corpus, size)
            with web_server(self.folder) as (port, _process):
                systems[HTTP] = OverHttp(port, self.secret)
                self._recall("cached", systems | {CLIENT: ThroughClient(port, self.secret)}, peers)
                self.results["single_write_ms"] = speed.single_writes(systems, self.corpus)
        self.results["ratios"] = _ratios(self.results)

    def _recall(self, embedding: str, ours: dict[str, Any], peers: dict[str, Any]) -> None:
        for each in peers.values():
            each.call("use_model", embedding == "with_the_model")
        for size in speed.OWNERS:
            timings = speed.recall(ours | peers, self.corpus, size)
            self.results[f"recall_{embedding}_ms_{size}"] = timings

    def alone(self) -> None:
        _say("Other situations")
        corpus, ours, times = self.corpus, InProcess(self.agent), {}
        for size in speed.OWNERS:
            times[f"cold owner of {size}"] = situations.cold(ours, corpus, size)
            times[f"after a write, owner of {size}"] = situations.after_a_write(ours, corpus, size)
        exact = situations.true_nearest(new_tenant("exact")[0], corpus, self.vectors)
        reader, reader_secret = situations.share_a_library(self.agent, corpus, self.vectors)
        turns, shared = len(corpus.queries), "with a shared namespace of 100000"
        cache.clear()  # writing the library has cached it
        times[f"{shared}, first recall"] = situations.repeated(InProcess(reader), corpus, "100", 1)
        times[shared] = situations.repeated(InProcess(reader), corpus, "100", turns)

        with web_server(None) as (port, process):
            for size in speed.OWNERS:
                timings = situations.repeated(OverHttp(port, self.secret), corpus, size, turns)
                times[f"over HTTP with the model, owner of {size}"] = timings
            memory = {"with the model and 20000 cached": situations.megabytes(process)}
            timings = situations.repeated(OverHttp(port, reader_secret), corpus, "100", turns)
            times[f"over HTTP with the model, {shared}"] = timings
            memory["with the model and 120000 cached"] = situations.megabytes(process)
        self.results |= {
            "other_recall_ms": times,
            "true_nearest_five_percent": exact,
            "web_process_mb": memory,
        }

    def interfaces(self) -> None:
        query = self.corpus.queries[0]
        for size in SIZES:
            _say(f"Pages, routes and commands at {size}")
            agent = self._filled(size)
            crowd.add(agent, query, size)
            speed.settle("memoryhub")
            with loading():  # as a web process does with what it starts with
                visits = pages.visits(agent, query)
            self.results |= {
                f"pages_{size}": {path: pages.measure(visit) for path, visit in visits.items()},
                f"routes_{size}": routes.measure(agent, query),
                f"command_seconds_{size}": commands.measure(agent, self.corpus.texts),
            }

    def forgetting(self) -> None:
        _say("Forgetting")
        agent, texts = self._filled(SIZES[1]), self.corpus.texts
        speed.settle("memoryhub")
        self.results["audit_log"] = audit_log.measure(agent.organization_id)
        with self._cached_vectors():
            self.results["scrub"] = scrub.measure(agent, texts)
            self.results["erase_an_owner"] = {
                str(size): forgetting.erase(agent, texts, size) for size in (1_000, 10_000)
            }
        self.results["purge"] = {
            str(size): forgetting.purge(each.organization_id)
            for size, each in zip(SIZES, (self._filled(SIZES[0]), agent), strict=True)
        }

    def _filled(self, size: int) -> Actor:
        agent, _secret = new_tenant(f"of-{size}")
        with self._cached_vectors():
            pages.fill(agent, self.corpus.texts, size)
        return agent

    def quality(self) -> None:
        """Ours through the API with the model itself; the peers with that model's vectors."""
        _say("Quality")
        scores: dict[str, Any] = {}
        with web_server(None) as (port, _process):
            for number, labelled in enumerate(self.sets):
                ours = OverHttp(port, new_tenant(labelled.name)[1])
                scores[f"{labelled.name}, {OURS}"] = asdict(evaluate(labelled, ours, 5))
                for name in PEERS:
                    with self._peer(name, f"set{number}") as system:
                        scores[f"{labelled.name}, {name}"] = asdict(evaluate(labelled, system, 5))
            exact = lookalikes.found_first(OverHttp(port, new_tenant("lookalikes")[1]))
        self.results["quality_percent"] = {
            row: {name: value and round(value, 1) for name, value in each.items()}
            for row, each in scores.items()
        }
        self.results["first_among_200_similar_percent"] = exact

    def conversations(self) -> None:
        _say("Long sessions")
        with web_server(None) as (port, _process):
            api = OverHttp(port, new_tenant("conversations")[1])
            self.results["session_ms"] = conversations.session_speed(self.corpus.texts, api)

    def reading(self) -> None:
        _say("Reading our own chat")
        files, agent = files_in(reading.CHAT), new_tenant("reading")[0]
        self.results |= {
            "reading_percent": reading.figures(files, agent),
            "reading_with_correct_replies_percent": reading.with_correct_replies(
                new_tenant("model")[0]
            ),
        }

    def reading_public(self) -> None:
        _say("Reading the public sets")
        files = [self.data / name for name in reading.PUBLIC]
        self.results["reading_public_percent"] = reading.figures(files, new_tenant("public")[0])

    def reading_cost(self) -> None:
        _say("The cost of reading")
        self.results["reader_mb"] = {"added to a process": reading.memory_growth()}
        self.results["reading_cpu_ms"] = reading.cpu_milliseconds(self.data, self.agent)

    def adapters(self) -> None:
        _say("Adapters")
        with web_server(None) as (port, _process):
            secret, corpus = new_tenant("adapters")[1], self.corpus
            self.results["adapters_ms"] = adapters.measure(
                port, secret, corpus.spare, corpus.queries
            )
            self.results |= {
                f"mem0_client_{call}_ms": times
                for call, times in mem0_client.measure(port, corpus).items()
            }

    def _peer(self, name: str, purpose: str) -> Any:
        _ = self.vectors  # a peer reads them from the folder
        return peer(PEERS[name], f"{purpose}_{PEERS[name]}", self.peer_python, self.folder)


def _ratios(results: dict[str, Any]) -> dict[str, dict[str, float]]:
    ratios = {}

    def compare(name: str, ours: float, theirs: float, target: float) -> None:
        ratios[name] = {"ratio": round(ours / theirs, 3), "target": target}

    for size in speed.OWNERS:
        for embedding, target in (("with_the_model", 0.5), ("cached", 1.0)):
            times = results[f"recall_{embedding}_ms_{size}"]
            for share in ("p50", "p95"):
                faster = min(times[name][share] for name in PEERS)
                compare(f"recall_{embedding}_{size}_{share}", times[CLIENT][share], faster, target)
        median = {name: times["p50"] for name, times in results[f"turn_ms_{size}"].items()}
        compare(f"context_over_recall_{size}", median["context"], median["recall"], 1.5)
        compare(f"turn_over_recall_{size}", median["turn"], median["recall"], 2.5)
    batch, single = results["batch_write_ms_per_memory"], results["single_write_ms"]
    compare("batch_write_vs_langgraph", batch[OURS], batch[LANGGRAPH], 0.5)
    compare("single_write_p50_vs_mem0", single[OURS]["p50"], single[MEM0]["p50"], 1.0)
    return ratios


def _say(step: str) -> None:
    print(f"{step}…", file=sys.stderr)
