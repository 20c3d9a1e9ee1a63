"""Recall among ten times as many owners, each of the same size: two servers that take turns."""

import subprocess
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any

from benchmarks.speed import Timings, interleave, milliseconds
from benchmarks.stress import texts
from benchmarks.stress.population import OWNER_SIZE, Population, owner_name
from benchmarks.systems import OverHttp, new_tenant
from memories.db import sql
from memoryhub.runtime import database
from tests.support.processes import Installation

TARGET = 1.5
RECALLS = 1_000
#: More owners than a process's cache holds, so that it is as after hours of service.
WARM_UP = 2_500
SETUPS = {"default settings": {}, "nobody cached": {"RECALL_CACHE_MB": 1}}


def measure(folder: Path, options: Namespace) -> dict[str, Any]:
    rng, few, many = Random(options.seed), options.owners // 10, options.owners
    with database.ready():
        agent, secret = new_tenant("scale")
        population = Population(agent, rng)
        population.grow(few)
        sizes = [_size(population)]
    (copy := folder / "few").mkdir()
    subprocess.run(["cp", "-a", folder / "data", copy], check=True)  # keeps the files' owner
    with database.ready():
        population.grow(many)
        sizes.append(_size(population))

    times = {
        name: _recalls({few: copy, many: folder}, secret, rng, settings)
        for name, settings in SETUPS.items()
    }
    ratios = {name: round(each[many]["p95"] / each[few]["p95"], 2) for name, each in times.items()}
    found = [timings["results"] for each in times.values() for timings in each.values()]
    return {
        "sizes": sizes,
        "recall_ms_by_owners": times,
        "p95_ratio": ratios,
        "checks": {
            "every memory is there": all(s["memories"] == s["owners"] * OWNER_SIZE for s in sizes),
            "recalls find memories": bool(min(found) > 1),
            **{f"p95 within {TARGET} times, {n}": bool(r <= TARGET) for n, r in ratios.items()},
        },
    }


def _size(population: Population) -> dict[str, int]:
    [(size,)] = sql.run("SELECT pg_database_size(current_database())")
    counts = {"owners": population.owners, "memories": population.memories()}
    return counts | {"database_mb": size // 10**6}


def _recalls(
    folders: dict[int, Path], secret: str, rng: Random, settings: dict[str, int]
) -> dict[int, Timings]:
    """Over HTTP, with the model's time, each for an owner chosen at random."""
    ports, found = {}, {owners: [] for owners in folders}

    def ask(owners: int, query: str) -> None:
        found[owners].append(len(apis[owners].recall(owner_name(rng.randrange(owners)), query)))

    with ExitStack() as stack:
        for owners, folder in folders.items():
            port = stack.enter_context(Installation(folder, **settings)).serve().port
            ports[owners], api = port, OverHttp(port, secret)
            for number in rng.sample(range(owners), min(owners, 100 if settings else WARM_UP)):
                api.recall(owner_name(number), texts.question(rng))
        apis = {owners: OverHttp(port, secret) for owners, port in ports.items()}
        seconds = interleave(apis, [texts.question(rng) for _ in range(RECALLS)], ask)
    return {n: milliseconds(each) | {"results": mean(found[n])} for n, each in seconds.items()}
