"""Spearman's ρ between pairs' odds ratios and their similarity in the graph, and its permutation tests."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from fedcli.knowledge.permutations import Kinds, Links, columns_by_kind, degree_preserving, size_preserving
from fedcli.stats.likelihood import Floats

PERMUTATIONS = 1000
LEAST_PAIRS = 6


@dataclass(frozen=True)
class Correlation:
    """Each p is one-sided: (1 + the permutations with a ρ at least as high) / (1 + all permutations)."""

    pairs: int
    rho: float | None = None  # none with too few pairs, or if either side is the same for all
    p_size: float | None = None
    p_degree: float | None = None
    p_label: float | None = None

    @property
    def p_values(self) -> list[float]:
        return [p for p in (self.p_size, self.p_degree, self.p_label) if p is not None]


def correlations(
    log_odds: Floats, links: Links, kinds: Kinds, seed: int = 0, permutations: int = PERMUTATIONS
) -> list[Correlation]:
    """Overall, then by kind of neighbour. `log_odds` has a value for each pair i < j in order, or NaN to skip it."""
    first, second = np.triu_indices(len(links), 1)
    columns = columns_by_kind(kinds)

    def shared(graph: Links) -> NDArray[np.float32]:
        """The neighbours that each two diseases share, overall and by kind. The diagonal counts each one's own."""
        counts = np.zeros((1 + len(columns), len(graph), len(graph)), np.float32)
        for layer, own in enumerate(columns, 1):
            bits = np.packbits(graph[:, own], axis=1)
            words = np.zeros((len(graph), -(-bits.shape[1] // 8)), np.uint64)
            words.view(np.uint8)[:, : bits.shape[1]] = bits
            counts[layer] = np.bitwise_count(words[:, None] & words).sum(axis=2)
        counts[0] = counts.sum(axis=0)
        return counts

    def drawn(graphs: Iterator[Links]) -> NDArray[np.float32]:
        return np.array([shared(graph)[:, first, second] for graph in islice(graphs, permutations)])

    by_size, by_degree, by_label = np.random.default_rng(seed).spawn(3)
    nulls = drawn(size_preserving(links, kinds, by_size)), drawn(degree_preserving(links, kinds, by_degree))
    found = []
    for layer, counts in enumerate(shared(links).astype(np.float64)):
        sizes = counts.diagonal()
        used = ~np.isnan(log_odds) & (sizes[first] * sizes[second] > 0)
        a, b, odds = first[used], second[used], log_odds[used]
        chance = sizes[a] * sizes[b]  # the score's N is the same for every pair, so it changes no rank
        rho = float(spearman(odds, counts[a, b] / chance)) if len(odds) >= LEAST_PAIRS else np.nan
        if np.isnan(rho):
            found.append(Correlation(len(odds)))
            continue
        labels, linked = np.tile(np.arange(len(links)), (permutations, 1)), np.unique([a, b])
        labels[:, linked] = by_label.permuted(labels[:, linked], axis=1)
        relabelled = (counts / np.maximum(np.outer(sizes, sizes), 1))[labels[:, a], labels[:, b]]
        scores = [*(null[:, layer, used] / chance for null in nulls), relabelled]
        found.append(Correlation(len(odds), rho, *(_p(rho, spearman(odds, one)) for one in scores)))
    return found


def spearman(x: Floats, y: Floats) -> Floats:
    """Spearman's ρ of x with y, or with each row of y. NaN where one is constant."""
    ours, theirs = (rankdata(values, axis=-1) - (len(x) + 1) / 2 for values in (x, y))
    with np.errstate(invalid="ignore"):
        return np.asarray(theirs @ ours / np.sqrt((theirs**2).sum(axis=-1) * (ours @ ours)))


def _p(rho: float, permuted: Floats) -> float:
    """The one-sided permutation p. A permutation that has no ρ counts against the finding."""
    return (1 + int(np.count_nonzero(~(permuted < rho - 1e-12)))) / (1 + len(permuted))
