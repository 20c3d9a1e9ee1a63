"""Finding the person whom an erasure, a legal hold or a request is about."""

from memories import access
from memories.actions.compliance.erasure.plan import words_elsewhere
from memories.actions.imports.uploads import names_owner
from memories.models import Owner
from memories.writing.shelves import ensure_owners, find_owner


def find_owner_or_speaker(organization_id: int, external_id: str) -> Owner:
    """Locked. Somebody who is only in others' conversations, or in a file, is made an owner."""
    if owner := find_owner(organization_id, external_id, locked=True):
        return owner
    spoke = any(said.exists() for said in words_elsewhere(external_id))
    if not (spoke or names_owner(organization_id, external_id)):
        raise access.no_such_owner()
    return Owner.objects.get(id=ensure_owners(organization_id, [external_id])[external_id])
