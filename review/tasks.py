from functools import partial

from memories.tasks import SECONDS, for_each_organization
from review.contradictions import find

#: Minutes between runs.
SCHEDULE = {"review.tasks.find_contradictions": 5}


def find_contradictions() -> None:
    for_each_organization(partial(find.find_contradictions, seconds=SECONDS))
