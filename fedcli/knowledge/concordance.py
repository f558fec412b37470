"""Sets a run's pooled odds ratios against the graph's similarity of the same pairs of diseases."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from fedcli.knowledge.backend import GraphNode
from fedcli.knowledge.correlation import Correlation, correlations
from fedcli.knowledge.diseases import Diseases, analysis_of, ids_of
from fedcli.knowledge.graph import OVERALL, Graph, Similarity
from fedcli.knowledge.permutations import Kinds, Links
from fedcli.result import Result
from fedcli.rows import Row
from specs.errors import InvalidInput

MOST_LINKS = 100_000
TOO_FEW, NO_DATA, SAME_CONCEPT = "hidden or zero counts", "no site has data for both", "the two share a concept"


@dataclass(frozen=True)
class Neighbourhood:
    """What the graph says of the diseases. It is read first, so that a fault there costs the sites no study."""

    origin: str
    kinds: list[str]
    links: Links
    kind_of: Kinds
    similarities: dict[tuple[GraphNode, GraphNode], dict[str, Similarity]]


@dataclass(frozen=True)
class DiseasePair:
    first: GraphNode
    second: GraphNode
    odds: Row | None  # pooled with a common effect
    left_out: str | None  # why the pair has no odds ratio
    similarity: dict[str, Similarity]

    @property
    def odds_ratio(self) -> float | None:
        return self.odds.estimate if self.odds and not self.left_out else None

    def score(self, kind: str = OVERALL) -> float | None:
        return self.similarity[kind].score if kind in self.similarity else None


@dataclass(frozen=True)
class Concordance:
    result: Result
    graph: str
    diseases: Diseases
    pairs: list[DiseasePair]
    correlations: dict[str, Correlation]  # OVERALL, then each kind of neighbour
    seed: int


def neighbourhood(graph: Graph, nodes: Sequence[GraphNode]) -> Neighbourhood:
    around = graph.around(nodes).values()
    if (size := sum(map(len, around))) > MOST_LINKS:
        raise InvalidInput(f"These diseases have {size:,} neighbours; the limit is {MOST_LINKS:,}.", "Name fewer.")
    columns = {node: n for n, node in enumerate(sorted(set().union(*around), key=lambda node: (node.kind, node.id)))}
    kinds = sorted({node.kind for node in columns})
    links = np.zeros((len(nodes), len(columns)), bool)
    for row, own in zip(links, around, strict=True):
        row[[columns[node] for node in own]] = True
    kind_of = np.array([kinds.index(node.kind) for node in columns], np.intp)
    return Neighbourhood(graph.origin, kinds, links, kind_of, graph.similarities(nodes))


def concordance(result: Result, diseases: Diseases, graph: Neighbourhood, seed: int = 0) -> Concordance:
    study, label = result.study, analysis_of(result.study).label
    pooled = {
        frozenset(row.stratum.values()): row
        for row in result.estimates
        if (row.analysis, row.measure, row.pooling, len(row.stratum)) == (label, "odds_ratio", "common", 2)
    }
    ids = {name: ids_of(study, name) for name in diseases.nodes}
    pairs = []
    for (one, first), (other, second) in combinations(diseases.nodes.items(), 2):
        row = pooled.get(frozenset((one, other)))
        why = SAME_CONCEPT if ids[one] & ids[other] else NO_DATA if not row else None if row.estimate else TOO_FEW
        pairs.append(DiseasePair(first, second, row, why, graph.similarities[first, second]))
    log_odds = np.array([math.log(pair.odds_ratio) if pair.odds_ratio else math.nan for pair in pairs])
    found = correlations(log_odds, graph.links, graph.kind_of, seed)
    by_kind = dict(zip([OVERALL, *graph.kinds], found, strict=True))
    return Concordance(result, graph.origin, diseases, pairs, by_kind, seed)
