"""`regression` at the hub: the sites' coefficients, pooled jointly."""

import math
from collections.abc import Iterator

import numpy as np

from fedcli.analyses.base import PooledAnalysis, Topics
from fedcli.analyses.common.averages import unit_of
from fedcli.analyses.regression.blocks import regression_answer, regression_blocks
from fedcli.analyses.regression.caveats import regression_caveats
from fedcli.analyses.regression.sites import SiteModels
from fedcli.pool.released import Counts, Released
from fedcli.report.blocks import Block
from fedcli.rows import Row
from fedcli.stats.joint import coefficient_rows, common_effect
from fedcli.stats.statistic import NOTHING, Value, total
from specs.analyses.regression import MISSING, Regression
from specs.analyses.regression.terms import Coefficient, coefficients
from specs.protocol.quantities import CASES, LOST, MEMBERS

_POOLING = (
    "Coefficients were pooled jointly by generalised least squares, with Wald intervals; random effects were fitted "
    "to one coefficient at a time, with the prior for ratios, rescaled to the unit of a number or a linear outcome. "
    "Persons with a missing value were left out."
)
_FITTED = {
    "odds_ratio": "Each site fitted a logistic model by maximum likelihood, with its own intercept.",
    "rate_ratio": "Each site fitted a Poisson model of first events, with person-time as offset and its own intercept.",
    "hazard_ratio": "Each site fitted a Cox model with Efron's ties and its own baseline hazard.",
    "difference": "Each site fitted a linear model by least squares, with its own intercept and variance.",
}


class PooledRegression(PooledAnalysis[Regression]):
    design = "observational"
    methods = (*_FITTED.items(), *((measure, _POOLING) for measure in _FITTED))

    def pool(self, cells: Released) -> Iterator[Row]:
        analysis, members = self.analysis, cells.bounds(MEMBERS, {})
        yield from self._coefficient_rows(cells)
        yield from cells.total_rows("persons", {}, MEMBERS)
        if analysis.model != "linear":
            yield from cells.total_rows("events", {}, CASES)
        followed = _added(members, cells.bounds(MISSING, {}))
        if analysis.model == "logistic" and analysis.follow_up:
            lost = cells.bounds(LOST, {})
            yield from cells.share_rows("lost_early", {}, lost, _added(followed, lost))
        for stratum in [{}, *({"term": term.label} for term in analysis.plain_terms if not term.where)]:
            yield from cells.share_rows("missing", stratum, cells.bounds(MISSING, stratum), followed)

    def _coefficient_rows(self, cells: Released) -> list[Row]:
        analysis, fits = self.analysis, SiteModels(self.analysis, cells).fits
        columns, is_linear = coefficients(analysis.terms), analysis.model == "linear"

        def counts(column: Coefficient) -> dict[str, Value]:
            """The cases and persons at its level, or for a number or an interaction those of the whole model."""
            stratum = {"term": column.label} if len(column.factors) == 1 and column.factors[0][0].levels else {}
            cases = {} if is_linear else cells.bounds(CASES, stratum)
            return {site: Value(cases.get(site), persons) for site, persons in cells.bounds(MEMBERS, stratum).items()}

        # The log ratio of two even groups has a standard error of 2/√events. That gives a coefficient in any other
        # unit its scale, so that random effects do not depend on `per`, or on the unit of a linear outcome.
        events = cells.bounds(MEMBERS if is_linear else CASES, {})
        root = math.sqrt(max(total(events.get(site, NOTHING) for site in fits).middle, 1))
        errors = common_effect(list(fits.values()))[1] if fits else np.ones(len(columns))
        scales = [
            error * root / 2 if is_linear or any(term.variable for term, _ in column.factors) else 1
            for column, error in zip(columns, errors, strict=True)
        ]
        statistics = [cells.statistic(analysis.measure, {"term": column.label}) for column in columns]
        return coefficient_rows(statistics, fits, list(map(counts, columns)), float if is_linear else np.exp, scales)

    def caveats(self, cells: Released) -> Iterator[str]:
        return regression_caveats(SiteModels(self.analysis, cells), self.rows)

    def answer(self) -> str:
        return self.among + regression_answer(self.study, self.analysis, self.found)

    def blocks(self) -> Iterator[Block]:
        return regression_blocks(self.study, self.analysis, self.found)

    def unit(self, row: Row) -> str | None:
        return unit_of(self.study, self.analysis.outcome) if row.measure == "difference" else None

    @property
    def followed(self) -> tuple[str, ...]:
        return (self.analysis.measure,)

    def follows(self, row: Row) -> bool:
        return row.measure in self.followed and row.stratum == {"term": coefficients(self.analysis.terms)[0].label}

    @property
    def outcomes(self) -> tuple[str, ...]:
        return (self.analysis.outcome,) if self.analysis.days else ()

    def topics(self) -> Topics:
        first = self.analysis.terms[0].where
        return Topics(self.outcomes, exposures=[first] if first else [])


def _added(first: Counts, second: Counts) -> Counts:
    return {site: first[site] + second[site] for site in first if site in second}
