"""Times a product and its peer in turns, so that a busy machine slows both alike."""

import statistics
import time
from collections.abc import Callable


def medians(*jobs: Callable[[], object], rounds: int) -> list[float]:
    """Seconds for each job, after one round to warm up."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds + 1):
        for job, taken in zip(jobs, times, strict=True):
            started = time.perf_counter()
            job()
            taken.append(time.perf_counter() - started)
    return [statistics.median(taken[1:]) for taken in times]


def verdict(what: str, figure: float, at_most: float | None = None, at_least: float | None = None) -> None:
    met = (at_most is None or figure <= at_most) and (at_least is None or figure >= at_least)
    target = f"at most {at_most}" if at_most is not None else f"at least {at_least}"
    print(f"{what}: {figure:.2f} (target {target}: {'met' if met else 'MISSED'})")
