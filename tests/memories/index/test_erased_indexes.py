"""An index holds hashes of words, so no process may keep one after an erasure."""

import pytest

from memories.index import cache
from memories.models import Shelf
from tests.support.cast import OWNER


def cached_owners(org):
    """Fills the cache. Gives a function that says whose indexes are still in it."""
    for owner in (OWNER, "teammate"):
        org.agent.write("Likes tea.", owner_id=owner)
        org.agent.recall("tea", owner_id=owner)
    with org.rows():
        owners = dict(Shelf.objects.values_list("id", "owner__external_id"))
    return lambda: {owners[shelf] for shelf, _model in cache._indexes() if shelf in owners}


def test_the_process_that_erases_drops_the_index_at_once(org):
    cached = cached_owners(org)
    org.compliance.ok("POST", "erasures", {"owner_id": OWNER})
    assert cached() == {"teammate"}


@pytest.mark.parametrize("what", ["owner", "held owner", "memory"])
def test_another_process_drops_it_without_being_asked_for_it(org, web, what):
    cached = cached_owners(org)
    if what == "held owner":
        org.compliance.ok("POST", "legal-holds", {"owner_id": OWNER})
    [memory] = org.agent.listed(f"memories?owner_id={OWNER}")
    named = {"memory_id": memory["id"]} if what == "memory" else {"owner_id": OWNER}
    assert web.post(org.compliance.secret, "erasures", named).status_code < 300

    assert cached() == {OWNER, "teammate"}
    cache.drop_erased()
    assert cached() == {"teammate"}
