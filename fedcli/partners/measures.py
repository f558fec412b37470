"""What a partner reports: its numbers, their measure, and the scale on which they are taken to be normal."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit, logit

from fedcli.rows import RATIOS
from fedcli.stats.intervals import Z
from specs.errors import InvalidInput
from specs.support.spelling import squeezed

Link = Literal["log", "logit", "identity"]
LINKS: dict[str, Link] = {
    **dict.fromkeys((*RATIOS, "rate"), "log"),
    **dict.fromkeys(("risk", "prevalence"), "logit"),
    **dict.fromkeys(("mean", "difference", "estimate"), "identity"),
}
_PER = {"rate": 1000}  # a rate is written per 1,000 person-years, and modelled per 1
SPELLINGS = {squeezed(measure): measure for measure in LINKS} | {
    **{"hr": "hazard_ratio", "rr": "risk_ratio", "relativerisk": "risk_ratio", "or": "odds_ratio"},
    **dict.fromkeys(("irr", "incidencerateratio"), "rate_ratio"),
    **dict.fromkeys(("md", "smd", "rd", "meandifference", "riskdifference"), "difference"),
}
_CENTRED, _LOPSIDED = 0.03, 0.15  # how far an estimate lies from the middle of its interval, as a share of the width
_FURTHEST = {"identity": 1e50, "log": 30, "logit": 30}


@dataclass(frozen=True)
class Partner:
    """One row as written, with either `ci` or `se`. A `linked` number is on the model's scale: for a ratio, its log."""

    name: str
    estimate: float
    ci: tuple[float, float] | None = None
    se: float | None = None
    measure: str | None = None
    linked_estimate: bool = False
    linked_se: bool = False
    percent: bool = False
    place: str = ""


class Normal(NamedTuple):
    estimate: float
    se: float


def measure_named(text: str, place: str) -> str:
    if squeezed(text) not in SPELLINGS:
        raise InvalidInput(f"{place}: '{text[:40]}' is not a measure.", f"Use one of {', '.join(LINKS)}.")
    return SPELLINGS[squeezed(text)]


def forward(value: float, measure: str) -> float:
    """A value on the scale of the model. It is not finite for one that the measure cannot take."""
    link = LINKS[measure]
    return float(np.log(value / _PER.get(measure, 1)) if link == "log" else logit(value) if link == "logit" else value)


def back(theta: float, measure: str) -> float:
    link = LINKS[measure]
    return float(_PER.get(measure, 1) * np.exp(theta) if link == "log" else expit(theta) if link == "logit" else theta)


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
