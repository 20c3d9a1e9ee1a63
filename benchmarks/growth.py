"""How long a step takes, and how far it makes this process grow."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

import psutil


@contextmanager
def watched() -> Iterator[dict[str, float]]:
    """The figures are filled in when the step ends."""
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
