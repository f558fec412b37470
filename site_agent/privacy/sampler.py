"""Where noise comes from: OpenDP's exact sampler of the discrete Gaussian, or at a synthetic site a seed."""

import math
import random
from functools import lru_cache
from statistics import NormalDist
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from opendp.mod import Measurement

LIST_DELTA = 1e-8  # for each list: the chance that a row leaves which only one person has


def threshold(sd: float, rows: int, each: int) -> int:
    """The least noisy count with which a row leaves, if one person can move so many `rows`, `each` by so much."""
    return each + math.ceil(-sd * NormalDist().inv_cdf(LIST_DELTA / rows))


class Sampler:
    def noisy(self, values: list[int], sd: float) -> list[int]:
        return list(gaussian(sd)(values)) if values else []

    def passing(self, values: list[int], sd: float, least: int) -> dict[int, int]:
        """The noisy values that reach the `least`, by their places."""
        passed = thresholded(sd, least)({str(place): value for place, value in enumerate(values)}) if values else {}
        return {int(place): value for place, value in passed.items()}


class SeededSampler(Sampler):
    """Whoever knows the seed can take this noise off again, so it protects nobody."""

    def __init__(self, seed: str) -> None:
        self._random = random.Random(seed)

    def noisy(self, values: list[int], sd: float) -> list[int]:
        return [value + round(self._random.gauss(0, sd)) for value in values]

    def passing(self, values: list[int], sd: float, least: int) -> dict[int, int]:
        return {place: value for place, value in enumerate(self.noisy(values, sd)) if value >= least}


@lru_cache(maxsize=256)
def gaussian(sd: float) -> "Measurement":
    from opendp import domains, measurements, metrics, mod  # slow to import

    mod.enable_features("contrib")
    whole_numbers = domains.vector_domain(domains.atom_domain(T="i64"))
    return measurements.make_gaussian(whole_numbers, metrics.l2_distance(T="f64"), scale=float(sd))


def thresholded(sd: float, least: int) -> "Measurement":
    from opendp import domains, measurements, metrics, mod

    mod.enable_features("contrib")
    counts = domains.map_domain(domains.atom_domain(T=str), domains.atom_domain(T="i64"))
    distance = metrics.l02inf_distance(metrics.absolute_distance(T="f64"))
    return measurements.make_gaussian_threshold(counts, distance, scale=float(sd), threshold=least)
