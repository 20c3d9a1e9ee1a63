"""Where checkpoints are kept, outside the database. Nothing else touches their files."""

from collections.abc import Iterator

from django.core.files.base import ContentFile
from django.core.files.storage import Storage, storages

from audit.numbered_files import NumberedFiles


def storage() -> Storage:
    return storages["checkpoints"]


def organizations() -> list[int]:
    return [number for number in NumberedFiles(storage()).folders() if last_number(number)]


def numbers(organization: int) -> Iterator[int]:
    return (number for number, _name in _files(organization))


def last_number(organization: int) -> int:
    return _files(organization).last_number()


def read(organization: int, number: int) -> bytes | None:
    try:
        with storage().open(_files(organization).name(number)) as file:
            return file.read()
    except FileNotFoundError:
        return None


def add(organization: int, number: int, text: bytes) -> None:
    """Saves a checkpoint completely and durably. Never overwrites an existing one."""
    storage().save(_files(organization).name(number), ContentFile(text))


def set_aside(organization: int, number: int, label: str) -> None:
    """Takes a checkpoint out of the chain, and keeps it as evidence."""
    name = _files(organization).name(number)
    with storage().open(name) as file:
        storage().save(f"replaced/{label}/{name}", file)
    storage().delete(name)


def _files(organization: int) -> NumberedFiles:
    return NumberedFiles(storage(), str(organization))
