"""A django-q2 cluster that stops completely when one of its processes is killed.

The processes share queues, and an idle worker holds a queue's lock while it waits. If that worker
is killed, say for lack of memory, the lock is never released and all the others hang.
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
        # Use a signal handler, because the guard's own loop can hang on those locks too.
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
