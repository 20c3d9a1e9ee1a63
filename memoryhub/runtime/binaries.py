"""PostgreSQL and pgvector from conda-forge, fetched once into a cache."""

import asyncio
import os
import sys
from pathlib import Path

from django.conf import settings
from platformdirs import site_cache_path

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
                    _download(prefix, cache / "packages")
                    complete.touch()
        finally:
            os.umask(usual)
    return prefix / "bin"


def _download(prefix: Path, package_cache: Path) -> None:
    import rattler

    async def install() -> None:
        records = await rattler.solve(
            [settings.POSTGRES_CHANNEL],
            PACKAGES,
            gateway=rattler.Gateway(cache_dir=package_cache / "index", show_progress=True),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        size = sum(record.size or 0 for record in records) // 10**6
        print(f"Installing {len(records)} packages ({size} MB)…", file=sys.stderr)
        await rattler.install(records, prefix, cache_dir=package_cache)

    print(f"Downloading PostgreSQL {MAJOR_VERSION} with pgvector, once…", file=sys.stderr)
    try:
        asyncio.run(install())
    except Exception as error:  # rattler's errors share no base class
        raise SetupError(
            f"Could not download PostgreSQL from {settings.POSTGRES_CHANNEL} "
            f"({type(error).__name__}): check the network, set MEMORYHUB_POSTGRES_CHANNEL to a "
            "mirror, or set MEMORYHUB_POSTGRES_BIN to a PostgreSQL that has pgvector."
        ) from error
