"""django-q2's cluster, made to end as a whole when one of its processes is killed.

They share queues, and an idle worker waits with a queue's lock in its hands. If it is killed, say
for want of memory, django-q2 starts another, and all of them then wait for that lock for ever.
"""

import logging
import os
import signal
from types import FrameType

from django.core.management import call_command
from django_q import cluster

logger = logging.getLogger(__name__)


class Sentinel(cluster.Sentinel):
    def guard(self) -> None:
        # By a signal, since the guard's own loop takes those locks too.
        signal.signal(signal.SIGCHLD, self._end_if_any_was_killed)
        self._end_if_any_was_killed()
        super().guard()

    def _end_if_any_was_killed(self, number: int = 0, frame: FrameType | None = None) -> None:
        if any((each.exitcode or 0) < 0 for each in (*self.pool, self.monitor, self.pusher)):
            logger.error("A worker was killed; stopping the others")
            os.killpg(0, signal.SIGKILL)  # `serve` starts them afresh


def run() -> None:
    cluster.Sentinel = Sentinel  # there is no setting for it
    call_command("qcluster", skip_checks=True)
