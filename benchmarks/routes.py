"""Each API operation's time and number of queries, in an organization that `pages.fill` filled."""

from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

from django.test import override_settings
from django.utils import timezone

from audit.actors import Actor
from benchmarks.crowd import Filled
from benchmarks.pages import BIG, timed
from tests.promises.routes import API, QUERIES
from tests.support.cast import OWNER, SESSION
from tests.support.things import Things
from tests.support.transfer import post_form

TIMES = 3
#: An operation that takes longer is sent only once.
SLOW_SECONDS = 0.5
#: These would empty, pause or hold the largest owner, so each gets a small one of its own.
UPSETTING = {
    *("POST erasures", "DELETE messages", "DELETE /v1/memories/"),
    *("POST owners/pause", "POST legal-holds"),
}
#: The same lists with no owner named, which is how staff ask for them.
UNFILTERED = ("memories", "jobs")


# Each request has a client of its own, which would otherwise first list every static file.
@override_settings(ALLOWED_HOSTS=["testserver"], WHITENOISE_AUTOREFRESH=True)
def measure(agent: Actor, text: str) -> dict[str, dict[str, float]]:
    """Fails unless every operation succeeds. It embeds new texts, so it needs the model itself."""
    things = Things(Filled(agent), BIG, text)
    things.conversation(namespace="default", session_id="1")
    things.prepare_for("POST evaluation-cases")
    figures, crowded = {}, [each["id"] for each in things.org.admin.listed("webhooks")]
    for call in API:
        figures[call] = _median(partial(_prepared, things, call))
        things.disconnect(sparing=crowded)
    for path in UNFILTERED:
        send = partial(things.org.admin.call, "GET", path)
        figures[f"GET {path}, of everybody"] = _median(lambda send=send: send)
    return figures


def _median(prepare: Callable[[], Callable[[], Any]]) -> dict[str, float]:
    runs = [timed(prepare())]
    if runs[0][0] < SLOW_SECONDS:
        runs = [timed(prepare()) for _ in range(TIMES)]
    return {"ms": round(1000 * median(seconds for seconds, _ in runs), 1), "queries": runs[-1][1]}


def _prepared(things: Things, call: str) -> Callable[[], Any]:
    """The request from the tests' table of routes, about the largest owner and their session."""
    owner, admin = BIG, things.org.admin
    if call in UPSETTING:
        owner = things.stranger()
        things.conversation(owner_id=owner, namespace="default", session_id="1")
    named, body = things.request(call)
    if call == "POST imports":
        return partial(post_form, admin, body)
    if call == "POST bulk":
        body = {"kind": "retire", "owner_id": things.stranger()}
        body |= {"previewed_at": timezone.now().isoformat()}

    ours = {OWNER: owner, SESSION["session_id"]: "1", "support": "default"}
    method, route = call.split(" ")
    query = QUERIES.get(call, "")
    for theirs, value in ours.items():
        query = query.replace(f"={theirs}", f"={value}")
    return partial(admin.call, method, route.format(id=named) + query, _with(ours, body))


def _with(names: dict[str, str], body: Any) -> Any:
    if isinstance(body, dict):
        return {field: _with(names, value) for field, value in body.items()}
    if isinstance(body, list):
        return [_with(names, item) for item in body]
    return names.get(body, body)
