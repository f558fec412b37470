"""Pools rate ratios and hazard ratios, target over comparator, and finds the smallest that a study could detect."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fedcli.rows import Row
from fedcli.stats import cox
from fedcli.stats.intervals import Joint, Z, profile
from fedcli.stats.likelihood import Likelihood
from fedcli.stats.random_effects import random_effects
from fedcli.stats.rate_ratio import ArmRates, RateRatioLikelihood
from fedcli.stats.statistic import Statistic, Value, enough_visible, total, with_random
from specs.protocol.counts import Bounds

_Z_POWER = 0.8416212335729143  # 80%
LikelihoodOf = Callable[[Sequence[str]], Likelihood]  # of the sites with these names
Back = Callable[[float], float]  # from the likelihood's scale to that of the rows


class Evidence(NamedTuple):
    """What decides whether a site is pooled and shown, and the cases for its row."""

    cases: Bounds | None  # of both arms
    usable: bool = True  # it has both arms
    informs: bool = True  # its likelihood is not flat
    hidden: bool = False


class CoxModel(NamedTuple):
    cases: Bounds
    profile: cox.CoxProfile


def rate_sites(sites: dict[str, ArmRates]) -> tuple[dict[str, Evidence], LikelihoodOf]:
    evidence = {}
    for site, arms in sites.items():
        usable = all(arm.denominator.high > 0 for arm in arms)
        evidence[site] = Evidence(arms.cases, usable, arms.informs, any(arm.hidden for arm in arms))
    return evidence, lambda names: RateRatioLikelihood([sites[name] for name in names])


def hazard_sites(sites: dict[str, CoxModel]) -> tuple[dict[str, Evidence], LikelihoodOf]:
    evidence = {site: Evidence(model.cases, informs=cox.informs(model.profile)) for site, model in sites.items()}
    return evidence, lambda names: cox.CoxLikelihood([sites[name].profile for name in names])


def rate_ratios(statistic: Statistic, sites: dict[str, ArmRates]) -> list[Row]:
    return effects(statistic, *rate_sites(sites))


def hazard_ratios(statistic: Statistic, sites: dict[str, CoxModel]) -> list[Row]:
    return effects(statistic, *hazard_sites(sites))


def effects(statistic: Statistic, sites: dict[str, Evidence], likelihood_of: LikelihoodOf) -> list[Row]:
    """Rows of a ratio for each site and for all, with profile-likelihood intervals."""
    values = {site: Value(part.cases) for site, part in sites.items()}
    if informing := [site for site, part in sites.items() if part.usable and part.informs]:
        for site, *ends in zip(informing, *profile(likelihood_of(informing)), strict=True):
            values[site] = _value(values[site], ends, np.exp, shown=not sites[site].hidden)
    rows = [statistic.row(site, value) for site, value in values.items()]
    return rows + pooled_effect(statistic, sites, likelihood_of, np.exp) if rows else []


def pooled_effect(
    statistic: Statistic, sites: dict[str, Evidence], likelihood_of: LikelihoodOf, back: Back, *, absolute: bool = False
) -> list[Row]:
    """The common-effect row and the random-effects row. An `absolute` figure is no ratio of two arms."""
    used = {site: part for site, part in sites.items() if part.usable}
    pooled, random = Value(total(part.cases for part in used.values() if part.cases)), None
    if informing := [site for site, part in used.items() if part.informs]:
        likelihood, hidden = likelihood_of(informing), sum(part.hidden for part in used.values())
        logs = [float(ends[0]) for ends in profile(Joint(likelihood))]
        pooled = _value(pooled, logs, back, shown=enough_visible(len(used) - hidden, hidden))
        if pooled.estimate is not None:
            visible = [not used[site].hidden for site in informing]
            random = random_effects(likelihood, logs[0], visible, absolute=absolute)
    return with_random([statistic.common(pooled, used)], random and random.mapped(back))


def _value(counted: Value, logs: Sequence[float], back: Back, *, shown: bool) -> Value:
    """A side on which the likelihood does not fall has no limit, and then there is no estimate."""
    peak, low, high = (back(log) if math.isfinite(log) else math.nan for log in logs)
    return replace(counted, estimate=peak if shown and math.isfinite(peak) else None, ci=(low, high))


def detectable(statistic: Statistic, sites: dict[str, ArmRates]) -> list[Row]:
    """Rows of the minimum detectable ratio at 80% power, by Schoenfeld's formula, at the worst within the bounds."""

    def value(parts: list[ArmRates]) -> Value:
        information = sum(map(_least_information, parts))
        ratio = np.exp((Z + _Z_POWER) / np.sqrt(information)) if information else None
        return Value(total(arms.cases for arms in parts), estimate=ratio)

    return statistic.rows({site: value([arms]) for site, arms in sites.items()}, value(list(sites.values())), sites)


def _least_information(arms: ArmRates) -> float:
    first, second = (arm.denominator for arm in arms)
    if not (first.low and second.low):
        return 0
    return least_evenness(first, second) * sum(arm.count.low for arm in arms)


def least_evenness(first: Bounds, second: Bounds) -> float:
    """The smallest p(1 − p) for arms of these sizes: the information that one case gives about a log ratio."""
    return min(a * b / (a + b) ** 2 for a, b in ((first.low, second.high), (first.high, second.low)))


def information_for(mdrr: float) -> float:
    """The Fisher information about a log ratio that detects the ratio `mdrr` with 80% power."""
    return ((Z + _Z_POWER) / math.log(mdrr)) ** 2
