"""What a turn costs an agent, early and late in a long session."""

from collections import defaultdict

from benchmarks.speed import Timings, milliseconds
from benchmarks.systems import OverHttp
from memories.inputs import MAX_BATCH

LONG_SESSION, SHORT_SESSION, TIMED_TURNS = 5_000, 50, 100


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
