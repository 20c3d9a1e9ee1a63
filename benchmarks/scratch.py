"""A data folder that lasts for one run."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django

#: These say where downloads are. Every other setting is left at its default.
KEPT = ("MEMORYHUB_CACHE_DIR", "MEMORYHUB_POSTGRES_")


@contextmanager
def scratch_django() -> Iterator[Path]:
    """Sets Django up on `data` within the folder that it gives. A process can do so once."""
    for name in [n for n in os.environ if n.startswith("MEMORYHUB_") and not n.startswith(KEPT)]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="memoryhub-bench-") as scratch:
        os.environ |= {
            "MEMORYHUB_DATA_DIR": str(Path(scratch) / "data"),
            "DJANGO_SETTINGS_MODULE": "memoryhub.settings",
        }
        django.setup()
        yield Path(scratch)
