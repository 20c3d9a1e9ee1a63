"""Numbered files, kept a thousand to a folder so that finding the last one is quick."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import join

from django.core.files.storage import Storage

PER_FOLDER = 1_000

_FILE = re.compile(r"([0-9]+)(-[0-9a-f]+)?\.json")


@dataclass(frozen=True)
class NumberedFiles:
    storage: Storage
    root: str = ""

    def __iter__(self) -> Iterator[tuple[int, str]]:
        """Each file's number and name, in order."""
        for folder in self.folders():
            yield from self._files(folder)

    def name(self, number: int, digest: str = "") -> str:
        stem = f"{number}-{digest}" if digest else number
        return join(self.root, str(number // PER_FOLDER), f"{stem}.json")

    def last_number(self) -> int:
        newest_first = map(self._files, reversed(self.folders()))
        return next((files[-1][0] for files in newest_first if files), 0)

    def folders(self) -> list[int]:
        return sorted(int(name) for name in self.storage.listdir(self.root)[0] if name.isdecimal())

    def _files(self, folder: int) -> list[tuple[int, str]]:
        path = join(self.root, str(folder))
        matches = map(_FILE.fullmatch, self.storage.listdir(path)[1])
        return sorted((int(match[1]), join(path, match[0])) for match in matches if match)
