"""Rate ratios and hazard ratios, target over comparator, and the smallest that a study could detect."""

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
Back = Callable[[float], float]


class Evidence(NamedTuple):
    """What one site adds to a ratio, beside its likelihood."""

    cases: Bounds | None  # of both arms
    usable: bool = True  # it has both arms
    informs: bool = True  # its likelihood is not flat
    hidden: bool = False


class CoxModel(NamedTuple):
    cases: Bounds
    profile: cox.CoxProfile


def rate_evidence(arms: ArmRates) -> Evidence:
    usable = all(arm.denominator.high > 0 for arm in arms)
    return Evidence(arms.cases, usable, arms.informs, any(arm.hidden for arm in arms))


def hazard_evidence(model: CoxModel) -> Evidence:
    return Evidence(model.cases, informs=cox.informs(model.profile))


def rate_ratios(line: Statistic, sites: dict[str, ArmRates]) -> list[Row]:
    evidence = {site: rate_evidence(arms) for site, arms in sites.items()}
    return effects(line, evidence, lambda names: RateRatioLikelihood([sites[name] for name in names]))


def hazard_ratios(line: Statistic, sites: dict[str, CoxModel]) -> list[Row]:
    evidence = {site: hazard_evidence(model) for site, model in sites.items()}
    return effects(line, evidence, lambda names: cox.CoxLikelihood([sites[name].profile for name in names]))


def effects(line: Statistic, sites: dict[str, Evidence], likelihood_of: LikelihoodOf) -> list[Row]:
    values = {site: Value(part.cases) for site, part in sites.items()}
    if informing := [site for site, part in sites.items() if part.usable and part.informs]:
        for site, *ends in zip(informing, *profile(likelihood_of(informing)), strict=True):
            values[site] = _value(values[site], ends, np.exp, shown=not sites[site].hidden)
    rows = [line.row(site, value) for site, value in values.items()]
    return rows + pooled_effect(line, sites, likelihood_of, np.exp) if rows else []


def pooled_effect(
    line: Statistic, sites: dict[str, Evidence], likelihood_of: LikelihoodOf, back: Back, *, absolute: bool = False
) -> list[Row]:
    """The common row and the random one."""
    used = {site: part for site, part in sites.items() if part.usable}
    pooled, random = Value(total(part.cases for part in used.values() if part.cases)), None
    if informing := [site for site, part in used.items() if part.informs]:
        likelihood, hidden = likelihood_of(informing), sum(part.hidden for part in used.values())
        logs = [float(ends[0]) for ends in profile(Joint(likelihood))]
        pooled = _value(pooled, logs, back, shown=enough_visible(len(used) - hidden, hidden))
        if pooled.estimate is not None:
            visible = [not used[site].hidden for site in informing]
            random = random_effects(likelihood, logs[0], visible, absolute=absolute)
    return with_random([line.common(pooled, used)], random and random.mapped(back))


def _value(counted: Value, logs: Sequence[float], back: Back, *, shown: bool) -> Value:
    """A side on which the likelihood does not fall has no limit, and then there is no estimate."""
    peak, low, high = (back(log) if math.isfinite(log) else math.nan for log in logs)
    return replace(counted, estimate=peak if shown and math.isfinite(peak) else None, ci=(low, high))


def detectable(line: Statistic, sites: dict[str, ArmRates]) -> list[Row]:
    """By Schoenfeld's formula, with the fewest cases and the least even arms within the bounds."""

    def value(parts: list[ArmRates]) -> Value:
        information = sum(map(_least_information, parts))
        ratio = np.exp((Z + _Z_POWER) / np.sqrt(information)) if information else None
        return Value(total(arms.cases for arms in parts), estimate=ratio)

    return line.rows({site: value([arms]) for site, arms in sites.items()}, value(list(sites.values())), sites)


def _least_information(arms: ArmRates) -> float:
    first, second = (arm.denominator for arm in arms)
    if not (first.low and second.low):
        return 0
    return least_evenness(first, second) * sum(arm.count.low for arm in arms)


def least_evenness(first: Bounds, second: Bounds) -> float:
    """What one case tells about a log ratio, in arms of these sizes."""
    return min(a * b / (a + b) ** 2 for a, b in ((first.low, second.high), (first.high, second.low)))


def information_for(mdrr: float) -> float:
    return ((Z + _Z_POWER) / math.log(mdrr)) ** 2
