"""Sealing and verifying a long audit log, and checking its export."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from threading import Event, Thread

import psutil

from audit import sealed_export, signing
from audit.actors import Actor
from memories.actions import seals


def measure(organization_id: int) -> dict[str, dict[str, float]]:
    """Each step's seconds, and how far it made this process grow."""
    operator = Actor.operator(organization_id)
    steps: dict[str, dict[str, float]] = {}
    with _watched() as steps["seal"]:
        seals.seal(operator)
    with _watched() as steps["verify"]:
        found = seals.verify_log(operator)
    with TemporaryFile() as file:
        with _watched() as steps["export"]:
            file.writelines(seals.export_sealed(operator))
        file.seek(0)
        with _watched() as steps["check the export"]:
            checked = sealed_export.check(file, signing.public_key())
    assert found.intact and checked.found.intact
    return {step: {"entries": found.entries, **figures} for step, figures in steps.items()}


@contextmanager
def _watched() -> Iterator[dict[str, float]]:
    process, done, figures = psutil.Process(), Event(), dict[str, float]()
    sizes = [process.memory_info().rss]

    def sample() -> None:
        while not done.wait(0.05):
            sizes.append(process.memory_info().rss)

    Thread(target=sample, daemon=True).start()
    started = time.perf_counter()
    try:
        yield figures
    finally:
        done.set()
    figures["seconds"] = round(time.perf_counter() - started, 1)
    figures["growth_mb"] = round((max(sizes) - sizes[0]) / 10**6)
