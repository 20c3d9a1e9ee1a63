from functools import partial

from memories.tasks import SECONDS, for_each_organization
from review import claims
from review.contradictions import find

#: Minutes between runs.
SCHEDULE = {"review.tasks.find_contradictions": 5, "review.tasks.clear_claims": 60}


def find_contradictions() -> None:
    for_each_organization(partial(find.find_contradictions, seconds=SECONDS))


def clear_claims() -> None:
    for_each_organization(claims.clear_lapsed)
