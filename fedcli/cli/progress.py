"""A live line per site while a study runs, on a terminal only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import get_args

from specs.protocol.messages import Status
from specs.support.terminal import plain


@contextmanager
def live_progress(names: list[str]) -> Iterator[Callable[[str, str], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return

    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = (
        SpinnerColumn(finished_text="·"),
        TextColumn("{task.description}", markup=False),
        TextColumn("{task.fields[state]}", markup=False),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as lines:
        tasks = {name: lines.add_task(plain(name), total=1, state="connecting") for name in names}

        def update(name: str, state: str) -> None:
            words = "answered" if state == "ok" else plain(state).replace("_", " ")
            lines.update(tasks[name], state=words, completed=int(state in get_args(Status)))

        yield update
