"""PostgreSQL and pgvector from conda-forge, fetched once into a cache."""

import asyncio
import os
import sys
from collections.abc import Coroutine
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from platformdirs import site_cache_path
from tqdm import tqdm

from memories.errors import SetupError
from memoryhub.runtime.locks import exclusive

MAJOR_VERSION = 18
PACKAGES = [f"postgresql {MAJOR_VERSION}.*", "pgvector >=0.8"]


def postgres_bin() -> Path:
    if settings.POSTGRES_BIN:
        folder = Path(settings.POSTGRES_BIN).expanduser().resolve()
        if not (folder / "initdb").exists():
            raise SetupError(f"MEMORYHUB_POSTGRES_BIN names {folder}, which holds no initdb.")
        return folder

    # Under root the cluster runs as another user, who cannot see into root's home.
    cache = site_cache_path("memoryhub") if os.geteuid() == 0 else settings.CACHE_DIR
    prefix = cache / f"postgresql-{MAJOR_VERSION}"
    complete = prefix / ".complete"
    if not complete.exists():
        usual = os.umask(0o022)
        try:
            prefix.mkdir(parents=True, exist_ok=True)
            with exclusive(cache / "postgresql.lock"):
                if not complete.exists():
                    _run(_install(prefix, cache / "packages"))
                    complete.touch()
        finally:
            os.umask(usual)
    return prefix / "bin"


def fetch() -> None:
    """Downloads the packages into a local conda channel, to install from later without a network.
    The packages are kept because an installed PostgreSQL cannot be moved."""
    if not _own_channel().exists():
        settings.CACHE_DIR.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=settings.CACHE_DIR) as scratch:
            _run(_mirror(Path(scratch) / "channel", Path(scratch)))
            (Path(scratch) / "channel").rename(_own_channel())


def _own_channel() -> Path:
    return settings.CACHE_DIR / f"postgresql-{MAJOR_VERSION}-packages"


async def _solve(package_cache: Path) -> list[Any]:
    import rattler

    is_fetched = _own_channel().exists()
    verb = "Installing" if is_fetched else "Downloading"
    print(f"{verb} PostgreSQL {MAJOR_VERSION} with pgvector, once…", file=sys.stderr)
    records = await rattler.solve(
        [_own_channel().as_uri() if is_fetched else settings.POSTGRES_CHANNEL],
        PACKAGES,
        gateway=rattler.Gateway(cache_dir=package_cache / "index", show_progress=True),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    size = sum(record.size or 0 for record in records) // 10**6
    print(f"{len(records)} packages, {size} MB…", file=sys.stderr)
    return records


async def _install(prefix: Path, package_cache: Path) -> None:
    import rattler

    await rattler.install(await _solve(package_cache), prefix, cache_dir=package_cache)


async def _mirror(channel: Path, package_cache: Path) -> None:
    from rattler import Client
    from rattler.index import index_fs
    from rattler.package_streaming import download_to_path

    for record in tqdm(await _solve(package_cache), unit="package", disable=None):
        archive = channel / record.subdir / record.file_name
        archive.parent.mkdir(parents=True, exist_ok=True)
        await download_to_path(Client(), record.url, archive)
        if sha256(archive.read_bytes()).digest() != record.sha256:
            raise ValueError(f"{record.file_name} is not what the channel lists")
    await index_fs(channel)


def _run(work: Coroutine[Any, Any, None]) -> None:
    try:
        asyncio.run(work)
    except Exception as error:  # rattler's errors share no base class
        if _own_channel().exists():
            raise SetupError(
                f"The packages in {_own_channel()} cannot be installed ({type(error).__name__}): "
                "remove that folder, and run `memoryhub fetch` on a system like this one."
            ) from error
        raise SetupError(
            f"Could not download PostgreSQL from {settings.POSTGRES_CHANNEL} "
            f"({type(error).__name__}): check the network, set MEMORYHUB_POSTGRES_CHANNEL to a "
            "mirror, or set MEMORYHUB_POSTGRES_BIN to a PostgreSQL that has pgvector."
        ) from error
