"""Checks that a study's strata, period and analyses fit together."""

import datetime
import math

from specs.errors import Fault, Place
from specs.language.defaults import with_defaults
from specs.language.labels import MONTHS_IN, RESERVED_KEYS, stratum_key, stratum_labels
from specs.language.model import (
    CALENDAR,
    Analysis,
    Compare,
    Cooccurrence,
    Nearby,
    OnDate,
    Prevalence,
    Study,
)
from specs.language.structure import closes_by, reachable
from specs.support.limits import MAX_CELLS

_RESERVED_NAMES = ("attrition", "diagnostics")


def check_analyses(study: Study) -> None:
    keys = [stratum_key(stratum) for stratum in study.by]
    if len(set(keys)) < len(keys) or len(set(keys) & set(CALENDAR)) > 1:
        raise Fault(("by",), "it lists the same breakdown twice", "Keep one; of year, quarter and month too.")
    for stratum, key in zip(study.by, keys, strict=True):
        if key in RESERVED_KEYS or (key in CALENDAR and stratum != key):
            raise Fault(("by",), f"the name '{key}' is reserved", "Choose another name.")
    entry, last = study.cohort.entry, study.period and study.period.to
    if (
        isinstance(entry, OnDate)
        and isinstance(entry.date, datetime.date)
        and isinstance(last, datetime.date)
        and last < entry.date
    ):
        raise Fault(("period", "to"), f"the study ends before its entry date, {entry.date}", "Move one of the two.")
    names: set[str | None] = set(_RESERVED_NAMES)
    study = with_defaults(study)
    for n, analysis in enumerate(study.analyses):
        if analysis.name in names:
            raise Fault(("analyses", n), f"the name '{analysis.name}' is taken", "Give each analysis its own `name`.")
        names.add(analysis.name)
        if isinstance(analysis, Compare):
            _check_covariates(study, analysis, ("analyses", n, "covariates"))
        if isinstance(analysis, Prevalence) and analysis.point:
            period = analysis.period or study.period
            if not (period and period.from_):
                raise Fault(("analyses", n), "a point prevalence needs its day", "Add period: {from: DATE}.")
    if (cells := sum(_least_cells(study, analysis) for analysis in study.analyses)) > MAX_CELLS:
        mend = "Use fewer strata, wider bands or a shorter period."
        if any(isinstance(analysis, Cooccurrence) for analysis in study.analyses):
            mend = "Use fewer strata or fewer conditions."
        raise Fault(("by",), f"the answer would have {cells:,} cells or more; the limit is {MAX_CELLS:,}", mend)


def _check_covariates(study: Study, analysis: Compare, place: Place) -> None:
    for line in analysis.covariates:
        for node in reachable(study, line, sections=("variables",)):
            if isinstance(node, Nearby) and not closes_by(node, 0):
                mend = "Close its window by then, as in days: [null, -1]."
                raise Fault(place, f"the covariate '{line.name}' looks past the index date", mend)


def _least_cells(study: Study, analysis: Analysis) -> int:
    """A site makes the exact count, since the calendar of its data may add rows."""
    rows = math.prod(len(stratum_labels(stratum)) for stratum in study.by if stratum not in CALENDAR)
    period = getattr(analysis, "period", None) or study.period
    if period and isinstance(period.from_, datetime.date) and isinstance(period.to, datetime.date):
        months = (period.to - period.from_).days // 31
        rows *= math.prod(months // MONTHS_IN[unit] + 1 for unit in CALENDAR if unit in study.by)
    if isinstance(analysis, Cooccurrence):
        return rows * (5 if analysis.adjust else 3) * len(analysis.pairs)
    points = [getattr(analysis, key, None) or () for key in ("at", "cuts", "characteristics")]
    return rows * (1 if isinstance(analysis, Compare) else 1 + sum(map(len, points)))
