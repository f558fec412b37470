"""Shows an import as it runs: a live bar on a terminal, and plain lines in a log."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from site_agent.warehouse.progress import Gauge, Progress


class Display(Progress):
    def __init__(self, say: Callable[[str], None], log_every: float = 30) -> None:
        self._say, self._log_every, self._console = say, log_every, Console(stderr=True)

    def say(self, line: str) -> None:
        self._say(line)

    @contextmanager
    def step(self, doing: str, gauge: Gauge) -> Iterator[None]:
        with (self._bar if self._console.is_interactive else self._log)(doing, gauge):
            yield

    @contextmanager
    def _bar(self, doing: str, gauge: Gauge) -> Iterator[None]:
        columns = bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.TaskProgressColumn()
        with bars.Progress(*columns, bars.TimeElapsedColumn(), console=self._console, transient=True) as live:
            task = live.add_task(doing, total=None)

            def advance() -> None:
                if (done := gauge()) > 0:  # at 100 the clock would stop, with the rows still being written
                    live.update(task, total=100, completed=min(done, 99))

            with _every(0.2, advance):
                yield

    @contextmanager
    def _log(self, doing: str, gauge: Gauge) -> Iterator[None]:
        def report() -> None:
            done = gauge()
            self.say(f"{doing}: " + (f"{min(done, 99):.0f}%" if done > 0 else "still running"))

        self.say(doing)
        with _every(self._log_every, report):
            yield


@contextmanager
def _every(seconds: float, act: Callable[[], None]) -> Iterator[None]:
    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(seconds):
            act()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
