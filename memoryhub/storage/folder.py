"""Files in a folder that only its owner may enter."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from glob import escape
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from memories.errors import StorageDown

DRAFT = ".draft"


class Folder(FileSystemStorage):
    def __str__(self) -> str:
        return str(self.location)

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def listdir(self, path: str) -> tuple[list[str], list[str]]:
        try:
            with self._reporting(but=FileNotFoundError):
                return super().listdir(path)
        except FileNotFoundError:
            return [], []

    def delete(self, name: str) -> None:
        """Deletes the file, and any temporary copy of it that a crash left behind."""
        path = Path(self.path(name))
        with self._reporting():
            for each in (path, *path.parent.glob(f"{escape(path.name)}.*{DRAFT}")):
                each.unlink(missing_ok=True)
            if path.parent.is_dir():
                _sync(path.parent)

    def _open(self, name: str, mode: str = "rb") -> File:
        with self._reporting(but=FileNotFoundError):
            return File(Path(self.path(name)).open(mode))

    def _save(self, name: str, content: File) -> str:
        path = Path(self.path(name))
        with self._reporting():
            _make_folder(path.parent)
        with self._reporting(but=FileExistsError):
            with NamedTemporaryFile(dir=path.parent, prefix=f"{path.name}.", suffix=DRAFT) as draft:
                draft.writelines(content.chunks())
                draft.flush()
                os.fsync(draft.fileno())
                os.link(draft.name, path)  # unlike a rename, it never replaces
            _sync(path.parent)
        return name

    @contextmanager
    def _reporting(self, but: type[OSError] | tuple[()] = ()) -> Iterator[None]:
        try:
            yield
        except but:
            raise
        except OSError as error:
            raise StorageDown(self, error.strerror) from error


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
