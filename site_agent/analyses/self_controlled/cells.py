"""Fits a case series, and counts it into exact cells for the gate."""

import math
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from site_agent.analyses.common.subgroups import subgroups
from site_agent.analyses.self_controlled.poisson import ConditionalPoisson
from site_agent.analyses.self_controlled.series import Array, Case, series_of
from site_agent.compile.tally import Dimension
from site_agent.privacy.caps import Cap
from site_agent.privacy.gate import Exact, ExactFit
from specs.analyses.self_controlled import (
    ENDING,
    ENDING_BY_CHANCE,
    IN_CONTROL,
    IN_WINDOW,
    LAST_DAYS,
    ODDS,
    RATIO,
    SelfControlled,
)
from specs.protocol.cells import Fit
from specs.protocol.quantities import FIT, MEMBERS

_MOST_INFLATION = 50  # of a window's variance by the other terms. Beyond it, the window cannot be told from them
_MOST_VARIANCE = 25  # beyond it, the other terms have separated the outcomes
_FEWEST_FOR_SANDWICH = 11  # persons
_Window = tuple[int, int, dict[str, ExactFit]]  # persons with an outcome in it, in control time, and its coefficient


def series_cells(
    analysis: SelfControlled, cases: Sequence[Case], by: Sequence[Dimension], fewest: int
) -> Iterator[Exact]:
    """`fewest` is the smallest count of persons that the site shows.

    A ratio and its variance give its two counts exactly. Those of one subgroup, taken from those of all cases, would
    give the hidden counts of another, so at a site that hides counts a subgroup sends only its odds.
    """
    label, columns = analysis.label, {one.column: np.array([case.strata[one.column] for case in cases]) for one in by}
    for stratum, within in [({}, np.ones(len(cases), dtype=bool)), *subgroups(by, columns)]:
        own = list(compress(cases, within))
        yield Exact(label, MEMBERS, stratum, len(own))
        windows = _windows(analysis, own, fewest, with_ratios=not stratum or fewest == 1)
        for span, (inside, outside, fits) in zip(analysis.windows, windows, strict=True):
            keys = stratum | IN_WINDOW.at(span.label)
            yield Exact(label, IN_WINDOW, keys, inside)
            yield Exact(label, IN_CONTROL, keys, outside)
            for name in (RATIO, ODDS):
                yield Exact(label, FIT, keys | {"coefficient": name}, len(own), fit=fits.get(name))
    ending, chances = np.reshape([_ending(case) for case in cases], (-1, 2)).sum(axis=0)
    yield Exact(label, ENDING, {}, int(ending))
    yield Exact(label, ENDING_BY_CHANCE, {}, len(cases), Cap(0, 100).sum(100 * float(chances)))


def _apart(case: Case, days: int) -> float:
    """What each outcome adds to the chance that a window of so many days holds one. Close ones add less than 1."""
    return float(np.minimum(np.diff(case.outcomes, prepend=case.outcomes[0] - days) / days, 1).mean())


def _ending(case: Case) -> tuple[bool, float]:
    """Whether an outcome lies in the last days of observation, and the chance of that if it could be on any day."""
    days, outcomes = case.days, len(case.outcomes) * _apart(case, LAST_DAYS)
    last = np.any([(days <= end) & (days > end - LAST_DAYS) for end in set(case.spells[:, 2])], axis=0)
    return last[np.searchsorted(days, case.outcomes)].any(), 1 - (1 - last.mean()) ** outcomes


def _windows(analysis: SelfControlled, cases: Sequence[Case], fewest: int, *, with_ratios: bool) -> list[_Window]:
    control = len(analysis.windows)
    if not (cases and (series := series_of(analysis, cases)).outcomes.nnz):
        return [(0, 0, {})] * control
    model = ConditionalPoisson(series)
    coefficients, at_first = model.fit(), model.information(np.zeros(len(series.penalties)))
    inflation = np.diag(np.linalg.inv(at_first)) * np.diag(at_first)
    member = np.equal.outer(series.window, range(control + 1)) * 1.0
    days, outcomes = series.days @ member, series.outcomes @ member

    def coefficient(n: int, both: Array, inside: int, outside: int) -> dict[str, ExactFit]:
        if coefficients is None or inflation[n] > _MOST_INFLATION or max(inside, outside) < fewest:
            return {}
        if with_ratios and (least := min(inside, outside)) >= fewest:
            plain, sandwich = (float(one[n]) for one in model.variances(coefficients))
            variance = max(plain, sandwich) if analysis.recurrent and least >= _FEWEST_FOR_SANDWICH else plain
            fit = Fit((float(coefficients[n]),), ((variance,),))
            return {RATIO: ExactFit(fit, least)} if variance < _MOST_VARIANCE else {}
        others = slice(control + 1, None)  # the terms for age and season
        rates = np.exp(series.terms[:, others] @ coefficients[others])
        time = (series.days @ (member * rates[:, None]))[both]
        length, shown = analysis.windows[n].length, max(inside, fewest) / max(outside, fewest)
        counts = (outcomes[:, [n, control]].sum(axis=1) * [_apart(case, length) for case in cases])[both]
        turning = _turning_point(np.log(time[:, n] / time[:, control]), counts, shown)
        information = model.information(np.where(np.arange(len(coefficients)) == n, turning, coefficients))
        slopes = information[n, others] / information[n, n]
        variance = slopes @ np.linalg.inv(information)[others, others] @ slopes
        fit = Fit((round(math.log(shown) - turning, 2),), ((round(float(variance), 2),),))
        return {ODDS: ExactFit(fit, max(inside, outside))}

    found = []
    for n in range(control):
        both = (days[:, n] > 0) & (days[:, control] > 0)
        inside, outside = (int(np.count_nonzero(outcomes[both, column])) for column in (n, control))
        found.append((inside, outside, coefficient(n, both, inside, outside)))
    return found


def _turning_point(log_odds: Array, outcomes: Array, shown: float) -> float:
    """The log rate ratio at which the persons with an outcome in the window, and in control time, would be as `shown`.

    Each case has their own `log_odds` of the window, so no one figure stands for them all at every ratio. It is taken
    here, where the small count is just large enough to show, and the hub's likelihood turns. No hidden count enters it.
    """

    def excess(log_ratio: float) -> float:
        inside, outside = (1 - expit(side * (log_odds + log_ratio)) ** outcomes for side in (-1, 1))
        return float(inside.sum() - shown * outside.sum())

    return float(brentq(excess, -500, 500))
