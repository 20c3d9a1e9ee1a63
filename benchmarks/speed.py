"""memoryhub beside its peers: the same operations on each, in shuffled rounds."""

import random
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import psycopg
from tqdm import tqdm

from benchmarks.corpus import BIG, SMALL_OWNERS, Corpus, write
from benchmarks.systems import System, ThroughClient, admin_address

WARM_UP = 100
ROUND = 50
SINGLE_WRITES = 300
TURNS = 400
BATCH = 1_000

Timings = dict[str, float]


def milliseconds(seconds: Iterable[float]) -> Timings:
    p50, p95 = np.percentile(list(seconds), [50, 95]) * 1000
    return {"p50": round(p50, 3), "p95": round(p95, 3)}


def interleave(
    systems: dict[Any, System],
    turns: Sequence[Any],
    operation: Callable[[Any, Any], Any],
    each: int = ROUND,
) -> dict[Any, list[float]]:
    """The systems take turns in rounds, so that a slow spell of the machine falls on them all."""
    rng, seconds = random.Random(0), {name: [] for name in systems}
    for start in tqdm(range(0, len(turns), each), leave=False):
        for name in rng.sample(list(systems), len(systems)):
            for turn in turns[start : start + each]:
                operation(name, turn)
                seconds[name].append(systems[name].seconds)
    return seconds


def load(systems: dict[str, System], corpus: Corpus) -> dict[str, float]:
    """Fills each store in batches, and gives the milliseconds per memory."""
    batches = [corpus.writes[n : n + BATCH] for n in range(0, len(corpus.writes), BATCH)]
    seconds = interleave(systems, batches, lambda name, batch: systems[name].write(batch), each=1)
    return {name: round(1000 * sum(each) / len(corpus.writes), 4) for name, each in seconds.items()}


def settle(*databases: str) -> None:
    """Leaves autovacuum and the checkpointer nothing to do while the clock runs."""
    for database in databases:
        with psycopg.connect(admin_address(database), autocommit=True) as connection:
            connection.execute("VACUUM ANALYZE")
            connection.execute("CHECKPOINT")


def small_owner(turn: int) -> str:
    return f"small-{turn % SMALL_OWNERS:03}"


OWNERS: dict[str, Callable[[int], str]] = {"100": small_owner, "10000": lambda turn: BIG}


def recall(systems: dict[str, System], corpus: Corpus, size: str) -> dict[str, Timings]:
    counts = {name: [] for name in systems}

    def ask(name: str, turn: int) -> None:
        counts[name].append(len(systems[name].recall(OWNERS[size](turn), corpus.queries[turn])))

    seconds = interleave(systems, range(len(corpus.queries)), ask)
    return {
        name: milliseconds(each[WARM_UP:]) | {"results": round(np.mean(counts[name]), 1)}
        for name, each in seconds.items()
    }


def single_writes(systems: dict[str, System], corpus: Corpus) -> dict[str, Timings]:
    # Our two interfaces share a store, so each has texts of its own and neither writes a repeat.
    def add(name: str, turn: int) -> None:
        content = corpus.spare[turn + SINGLE_WRITES * (name == "memoryhub over HTTP")]
        # With no key it would be read and compared, which no peer does: see reading.py.
        keyed = {"key": f"{name}.{turn}"}
        systems[name].write([write(len(corpus.writes) + turn, small_owner(turn), content) | keyed])

    seconds = interleave(systems, range(SINGLE_WRITES), add)
    return {name: milliseconds(each[20:]) for name, each in seconds.items()}


def turns(client: ThroughClient, corpus: Corpus, size: str) -> dict[str, Timings]:
    def act(name: str, turn: int) -> None:
        owner, query = OWNERS[size](turn), corpus.queries[turn]
        if name == "recall":
            client.recall(owner, query)
        elif name == "context":
            client.context(owner, query)
        else:
            client.take_turn(owner, query, corpus.spare[turn])

    seconds = interleave(dict.fromkeys(("recall", "context", "turn"), client), range(TURNS), act)
    return {name: milliseconds(each[WARM_UP:]) for name, each in seconds.items()}
