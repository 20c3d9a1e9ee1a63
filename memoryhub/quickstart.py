"""The two calls that take a newcomer to a first recall."""

import json
from shlex import quote

from django.urls import reverse


def first_calls(url: str, key: str) -> list[str]:
    return [
        curl(
            url, key, "memories", {"owner_id": "alice", "content": "Alice is allergic to peanuts."}
        ),
        curl(url, key, "recall", {"owner_id": "alice", "query": "Does Alice have food allergies?"}),
    ]


def curl(url: str, key: str, route: str, body: dict[str, str]) -> str:
    return (
        f"curl {quote(url + reverse(route))} -H 'Authorization: Bearer {key}' "
        f"-H 'Content-Type: application/json' -d {quote(json.dumps(body, ensure_ascii=False))}"
    )
