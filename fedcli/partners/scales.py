"""What partners' numbers measure, and each as a normal estimate on that measure's scale."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fedcli.partners.file import Partner
from fedcli.partners.measures import LINKS, forward, measure_named
from fedcli.rows import RATIOS
from fedcli.stats.intervals import Z
from specs.errors import InvalidInput

_CENTRED, _LOPSIDED = 0.03, 0.15  # how far an estimate lies from the middle of its interval, as a share of the width
_FURTHEST = {"identity": 1e50, "log": 30, "logit": 30}


class Normal(NamedTuple):
    estimate: float
    se: float


def chosen_measure(partners: Sequence[Partner], wanted: str | None) -> str:
    """The measure to pool. If none is named: `ratio` or `estimate` (as they are), where the numbers leave no doubt."""
    if wanted:
        return measure_named(wanted, "--measure")
    named = list(dict.fromkeys(partner.measure for partner in partners))
    if len(named) > 1:
        other = next(partner for partner in partners if partner.measure != named[0])
        problem = f"{other.place} has the measure {other.measure or 'missing'}, unlike the first row."
        raise InvalidInput(problem, "Choose the rows to pool with --measure.")
    if named[0]:
        return named[0]
    if any(one.linked_estimate or min(one.estimate, *(one.ci or (math.inf,))) <= 0 for one in partners):
        return "estimate"
    if all(one.ci for one in partners):
        logged, plain = (max(_off_centre(one, measure) for one in partners) for measure in ("ratio", "estimate"))
        if logged < _CENTRED < plain:
            return "ratio"
    raise InvalidInput(
        f"{partners[0].place}: the file does not say what its estimates measure, so their scale is in doubt.",
        f"Add a column called measure, or use --measure with one of {', '.join(LINKS)}.",
    )


def in_fractions(partner: Partner, measure: str) -> Partner:
    """Turns percentages into fractions. A mean or a difference keeps its unit, as HbA1c does its %."""
    if not partner.percent or LINKS[measure] == "identity" or partner.linked_estimate:
        return partner
    ci = partner.ci and (partner.ci[0] / 100, partner.ci[1] / 100)
    se = partner.se and partner.se / (1 if partner.linked_se else 100)
    return replace(partner, estimate=partner.estimate / 100, ci=ci, se=se, percent=False)


def lopsided(partner: Partner, measure: str) -> bool:
    return _off_centre(partner, measure) > _LOPSIDED


def as_normal(partner: Partner, measure: str) -> Normal:
    link, place = LINKS[measure], partner.place or partner.name
    if link != "identity" and partner.linked_se and measure not in RATIOS:
        mend = f"Give the {measure} itself, in columns called estimate, ci_low and ci_high."
        raise InvalidInput(f"{place}: yi and sei of a {measure} may or may not be transformed.", mend)
    if measure in RATIOS and partner.se and not partner.linked_se:
        mend = "If both are logs, call the columns yi and sei. If only the error is of the log, call it log_se."
        raise InvalidInput(f"{place}: the estimate and se of a ratio may or may not be logs.", mend)
    estimate = partner.estimate if partner.linked_estimate else forward(partner.estimate, measure)
    if partner.ci:
        se = (forward(partner.ci[1], measure) - forward(partner.ci[0], measure)) / 2 / Z
    else:
        slopes = {"identity": 1, "log": partner.estimate, "logit": partner.estimate * (1 - partner.estimate)}
        se = (partner.se or 0) / (1 if partner.linked_se else slopes[link] or math.nan)
    if not (abs(estimate) < _FURTHEST[link] and 1 / _FURTHEST["identity"] < se < _FURTHEST[link]):
        mends = {
            "identity": "Check its size.",
            "log": "It and its limits must be above 0. Logs of ratios go in columns called yi and sei.",
            "logit": "It and its limits must lie between 0 and 1, or end in %.",
        }
        raise InvalidInput(f"{place}: these numbers cannot be pooled as a {measure.replace('_', ' ')}.", mends[link])
    return Normal(estimate, se)


def _off_centre(partner: Partner, measure: str) -> float:
    if not partner.ci:
        return 0
    low, high, estimate = (forward(value, measure) for value in (*partner.ci, partner.estimate))
    return abs((estimate - low) / (high - low or math.inf) - 0.5)
