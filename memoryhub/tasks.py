import logging
from contextlib import suppress

from memories.errors import Conflict
from memoryhub.scrub.admin import Incomplete
from memoryhub.scrub.run import scrub_if_due

logger = logging.getLogger(__name__)


def scrub() -> None:
    """A failure is kept on the scrub's own row: django-q2 would store the exception's text."""
    try:
        with suppress(Conflict):
            scrub_if_due()
    except Incomplete as error:
        logger.error("%s", error)
    except Exception:
        logger.exception("The scrub failed")


def answer_doctor() -> None:
    """That a worker ran it is the answer."""
