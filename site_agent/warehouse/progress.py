"""What an import tells whoever watches it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Gauge = Callable[[], float]  # the percentage done of the present statement; negative where it is not known


class Progress:
    """Tells nobody. A display overrides both methods."""

    @contextmanager
    def step(self, doing: str, gauge: Gauge) -> Iterator[None]:
        """Until the step ends, `gauge` may be read from another thread."""
        yield

    def say(self, line: str) -> None:
        """Something that has happened."""


SILENT = Progress()
