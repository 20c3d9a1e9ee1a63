"""Erases again, after a restore, what the ledger says was erased."""

from pathlib import Path
from uuid import UUID

from memories import ledger, personal_data
from memories.models import Organization
from memories.tenancy import tenant


def replay_ledger(source: Path) -> int:
    """Says how many of its erasures had anything left to erase."""
    organizations, count = set(Organization.objects.values_list("id", flat=True)), 0
    for line in ledger.read(source):
        if line["kind"] == "owner" and line["organization"] in organizations:
            with tenant(line["organization"]):
                count += any(personal_data.erase_owner(UUID(line["owner"])).values())
    return count
