"""Where checkpoints are kept, outside the database. Nothing else touches their files."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.conf import settings

PER_FOLDER = 1_000


def organizations() -> list[int]:
    return [number for number in _numbers(settings.CHECKPOINT_DIR) if last_number(number)]


def numbers(organization: int) -> Iterator[int]:
    root = settings.CHECKPOINT_DIR / str(organization)
    for folder in _numbers(root):
        yield from _numbers(root / str(folder))


def last_number(organization: int) -> int:
    root = settings.CHECKPOINT_DIR / str(organization)
    newest_first = (_numbers(root / str(folder)) for folder in reversed(_numbers(root)))
    return next(filter(None, newest_first), [0])[-1]


def read(organization: int, number: int) -> bytes | None:
    try:
        return (settings.CHECKPOINT_DIR / _name(organization, number)).read_bytes()
    except FileNotFoundError:
        return None


def add(organization: int, number: int, text: bytes) -> None:
    """Durable and whole when it returns. It never overwrites."""
    path = settings.CHECKPOINT_DIR / _name(organization, number)
    _make_folder(path.parent)
    with NamedTemporaryFile(dir=path.parent, prefix=".") as draft:
        draft.write(text)
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, path)
    _sync(path.parent)


def set_aside(organization: int, number: int, label: str) -> None:
    """Takes a checkpoint out of the chain, and keeps it as evidence."""
    name = _name(organization, number)
    kept = settings.CHECKPOINT_DIR / "replaced" / label / name
    _make_folder(kept.parent)
    (settings.CHECKPOINT_DIR / name).rename(kept)
    _sync((settings.CHECKPOINT_DIR / name).parent)


def _name(organization: int, number: int) -> str:
    return f"{organization}/{number // PER_FOLDER}/{number}.json"


def _numbers(folder: Path) -> list[int]:
    names = (path.name.removesuffix(".json") for path in folder.glob("*"))
    return sorted(int(name) for name in names if name.isdecimal())


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        _sync(folder.parent)


def _sync(folder: Path) -> None:
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
