"""A quick imitation of a restore. tests/memoryhub/backup has real ones."""

from contextlib import contextmanager

from django.db import transaction
from django.test import TestCase

from memories.actions.compliance.reapply_ledger import reapply_ledger


@contextmanager
def lost_in_a_restore(lost=True):
    """The database goes back to how it was before, and the ledger does not."""
    if not lost:
        yield
        return
    with transaction.atomic():
        with TestCase.captureOnCommitCallbacks(execute=True):
            yield
        transaction.set_rollback(True)
    reapply_ledger()
