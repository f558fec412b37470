"""The kinds whose estimate can be pooled with those of outside partners."""

from abc import abstractmethod
from typing import ClassVar, NamedTuple

from fedcli.analyses.base import A, PooledAnalysis
from fedcli.pool.released import Released
from fedcli.rows import Row
from fedcli.stats.effects import Evidence, LikelihoodOf
from fedcli.stats.rates import CountModel, CountRatio, likelihood_of
from fedcli.stats.statistic import Statistic


class RunSites(NamedTuple):
    """What a run's sites add to one overall estimate."""

    statistic: Statistic
    rows: list[Row]  # as the run gives them
    evidence: dict[str, Evidence]
    likelihood: LikelihoodOf


class Joinable(PooledAnalysis[A]):
    partner_measures: ClassVar[tuple[str, ...]]

    @abstractmethod
    def run_sites(self, cells: Released, measure: str, outcome: str) -> RunSites:
        """For one of its `partner_measures`, and one of its `outcomes`."""


def one_arm(statistic: Statistic, rows: list[Row], parts: dict[str, CountRatio], scale: CountModel) -> RunSites:
    evidence = {site: Evidence(part.count, part.present, part.known, part.hidden) for site, part in parts.items()}
    return RunSites(statistic, rows, evidence, lambda sites: likelihood_of([parts[site] for site in sites], scale))
