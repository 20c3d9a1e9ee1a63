"""Change without keys, and extraction with no language model, through the API."""

import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from tqdm import tqdm

from benchmarks.speed import Timings, milliseconds
from benchmarks.systems import OverHttp
from memories.inputs import MAX_BATCH

LONG_SESSION, SHORT_SESSION, TIMED_TURNS = 5_000, 50, 100

Shares = dict[str, dict[str, float]]


def pairs(data: Path, api: OverHttp) -> Shares:
    """What becomes of the second of two facts, each pair under an owner of its own."""
    outcomes = defaultdict(list)
    for name, rows in _sets(data, "pairs"):
        for side in ("old", "new"):
            writes = [
                {"owner_id": f"{name}-{n}", "content": row[side]} for n, row in enumerate(rows)
            ]
            seconds = _outcomes(api, writes)
        for row, outcome in zip(rows, seconds, strict=True):
            outcomes[f"{name}, {row['relation']}"].append(outcome)
    # Distinct facts about a few people, nearly all of which should simply be added.
    for name, rows in _sets(data, "memories"):
        if name.endswith("-facts"):
            writes = [{"owner_id": f"{name}-{r['owner']}", "content": r["content"]} for r in rows]
            outcomes[f"{name}, in order"] = _outcomes(api, writes)
    kinds = ("created", "duplicate", "held", "superseded")
    return {row: _shares(Counter(each), kinds, len(each)) for row, each in sorted(outcomes.items())}


def extraction(data: Path, api: OverHttp) -> Shares:
    counts = defaultdict(Counter)
    for name, rows in _sets(data, "extract"):
        for n, row in enumerate(tqdm(rows, name, leave=False)):
            posted = {"owner_id": f"said-{name}-{n}", "session_id": "1", "wait": True}
            results = api.post("messages", posted | {"messages": row["messages"]})["results"]
            counts[f"{name}, {'statements' if row['expected'] else 'empty turns'}"].update(
                rows=1,
                yield_anything=bool(results),
                become_active=any(result["status"] == "active" for result in results),
            )
    kinds = ("yield_anything", "become_active")
    return {row: _shares(each, kinds, each["rows"]) for row, each in sorted(counts.items())}


def session_speed(texts: list[str], api: OverHttp) -> dict[str, Timings]:
    """The two sessions take turns, and are sent the same words."""

    def turns(start: int, end: int) -> list[dict[str, str]]:
        roles = ("user", "assistant")
        return [
            {"id": str(n), "role": roles[n % 2], "content": texts[n]} for n in range(start, end)
        ]

    sessions = {
        n: {"owner_id": f"talker-{n}", "session_id": "1"} for n in (SHORT_SESSION, LONG_SESSION)
    }
    for length, session in sessions.items():
        for start in range(0, length, MAX_BATCH):
            api.post(
                "messages", session | {"messages": turns(start, min(start + MAX_BATCH, length))}
            )
    seconds = defaultdict(list)
    for n in range(LONG_SESSION, LONG_SESSION + TIMED_TURNS):
        for length, session in sessions.items():
            api.post("messages", session | {"messages": turns(n, n + 1)})
            seconds[f"messages, from turn {length}"].append(api.seconds)
            api.post("context", session | {"token_budget": 1_000})
            seconds[f"context, from turn {length}"].append(api.seconds)
    return {name: milliseconds(each) for name, each in sorted(seconds.items())}


def _sets(data: Path, kind: str) -> list[tuple[str, list[dict[str, Any]]]]:
    return [
        (file.name.split(".")[0], [json.loads(line) for line in file.open(encoding="utf-8")])
        for file in sorted(data.glob(f"*.{kind}.jsonl"))
    ]


def _outcomes(api: OverHttp, writes: list[dict[str, Any]]) -> list[str]:
    batches = (writes[n : n + MAX_BATCH] for n in range(0, len(writes), MAX_BATCH))
    answers = (api.post("memories/batch", {"items": batch}) for batch in batches)
    return [result["outcome"] for answer in answers for result in answer["results"]]


def _shares(counts: Counter[str], kinds: tuple[str, ...], total: int) -> dict[str, float]:
    return {"rows": total} | {kind: round(100 * counts[kind] / total, 1) for kind in kinds}
