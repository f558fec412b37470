"""Has each analysis write out its defaults, and checks that a study's strata, period and analyses fit together."""

import datetime
import math

from specs.errors import Fault
from specs.language.labels import MONTHS_IN, RESERVED_KEYS, stratum_key, stratum_labels
from specs.language.model import CALENDAR, Analysis, CohortAnalysis, OnDate, Study
from specs.language.model.study import MAX_ANALYSES
from specs.support.limits import MAX_CELLS

_RESERVED_NAMES = ("attrition", "diagnostics")


def with_defaults(study: Study) -> Study:
    implied = {name: one for analysis in study.analyses for name, one in analysis.implied_variables.items()}
    study = study.replace(variables=implied | study.variables)
    filled = (analysis.with_defaults(study, ("analyses", n)) for n, analysis in enumerate(study.analyses))
    return _with_variants(study.replace(analyses=tuple(one.replace(name=one.label) for one in filled)))


def _with_variants(study: Study) -> Study:
    """They go last. A study that was resolved before has them already."""
    analyses = list(study.analyses)
    for n, main in enumerate(study.analyses):
        for variant in (one.with_defaults(study, ("analyses", n)) for one in main.variants()):
            there = next((m for m, one in enumerate(study.analyses) if one.label == variant.label), None)
            if there is None:
                analyses.append(variant)
            elif study.analyses[there].as_data() != variant.as_data():
                problem = f"'{variant.label}' is not what the variation of that name makes of '{main.label}'"
                raise Fault(("analyses", there), problem, "Delete it, and it will be made anew; or rename it.")
    if len(analyses) > MAX_ANALYSES:
        raise Fault(("analyses",), f"with their variations there are over {MAX_ANALYSES}", "Split the study.")
    return study.replace(analyses=tuple(analyses))


def check_analyses(study: Study) -> None:
    keys = [stratum_key(stratum) for stratum in study.by]
    if len(set(keys)) < len(keys) or len(set(keys) & set(CALENDAR)) > 1:
        raise Fault(("by",), "it lists the same breakdown twice", "Keep one; of year, quarter and month too.")
    reserved = RESERVED_KEYS.union(*(_own_keys(one) for one in study.analyses if not isinstance(one, CohortAnalysis)))
    for stratum, key in zip(study.by, keys, strict=True):
        if key in reserved or (key in CALENDAR and stratum != key):
            raise Fault(("by",), f"the name '{key}' is reserved", "Choose another name.")
    first = study.cohort.entry.date if isinstance(study.cohort.entry, OnDate) else None
    last = study.period and study.period.to
    if isinstance(first, datetime.date) and isinstance(last, datetime.date) and last < first:
        raise Fault(("period", "to"), f"the study ends before its entry date, {first}", "Move one of the two.")
    names: set[str | None] = set(_RESERVED_NAMES)
    study = with_defaults(study)
    for n, analysis in enumerate(study.analyses):
        if analysis.name in names:
            raise Fault(("analyses", n), f"the name '{analysis.name}' is taken", "Give each analysis its own `name`.")
        names.add(analysis.name)
        analysis.check(study, ("analyses", n))
    if (cells := sum(_least_cells(study, analysis) for analysis in study.analyses)) > MAX_CELLS:
        mend = max(study.analyses, key=lambda analysis: analysis.least_cells).fewer_cells
        raise Fault(("by",), f"the answer would have {cells:,} cells or more; the limit is {MAX_CELLS:,}", mend)


def _own_keys(analysis: Analysis) -> list[str]:
    return [*analysis.groupings, *(key for quantity in analysis.quantities for key in quantity.keys)]


def _least_cells(study: Study, analysis: Analysis) -> int:
    rows = math.prod(len(stratum_labels(stratum)) for stratum in study.by if stratum not in CALENDAR)
    period = analysis.own_period or study.period
    if period and isinstance(period.from_, datetime.date) and isinstance(period.to, datetime.date):
        months = (period.to - period.from_).days // 31
        rows *= math.prod(months // MONTHS_IN[unit] + 1 for unit in CALENDAR if unit in study.by)
    return rows * analysis.least_cells
