"""Where to cut a variable's histogram, and the limits of its values, when the spec does not say."""

import math

from specs.errors import Fault, Place
from specs.language.model import Own, Study, Summary
from specs.language.model.strata import MAX_CUTS
from specs.language.structure import leaves
from specs.library.units import ANALYTES, in_unit, unit_named

Span = tuple[float, float]
_DAY_CUTS = (2, 3, 5, 8, 15, 31, 61, 91, 181, 271, 366, 731, 1096, 1827, 2557, 3653, 5479, 7306)
_COUNT_CUTS = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100)
_DAY_FIELDS = ("length", "supply", "observed_before", "observed_after", "days_in_cohort")
_MOST_DAYS = {"length": 3653, "supply": 731}  # wider limits would make a rounded site's mean coarser


def _scale(study: Study, name: str) -> tuple[tuple[float, ...], Span] | None:
    variable = study.variables[name]
    if not isinstance(variable, Summary | Own):
        return None
    if isinstance(variable, Summary) and not variable.reads_field:
        first, last = variable.days
        if variable.take == "count":
            return _COUNT_CUTS, (0, 500)
        if not isinstance(first, int) or not isinstance(last, int):
            never_negative = variable.take == "days_covered" or (isinstance(first, int) and first >= 0)
            return (_DAY_CUTS, (0, 36_525)) if never_negative else None
        span = (0, last - first + 1) if variable.take == "days_covered" else (first, max(last, first + 1))
        return _even_cuts(span), span
    if variable.field == "age":
        return tuple(range(5, 101, 5)), (0, 120)
    if variable.field in _DAY_FIELDS:
        return _DAY_CUTS, (0, _MOST_DAYS.get(variable.field, 36_525))
    if variable.unit and getattr(variable, "take", None) != "sum":
        events = study.events[variable.of] if isinstance(variable, Summary) else study.cohort
        sets = [study.concepts[concepts] for leaf in leaves(study, events) for concepts in leaf.concepts]
        ids = {item.id for concepts in sets for item in concepts.include}
        for analyte in (analyte for analyte in ANALYTES if ids.intersection(analyte.concepts)):
            usual, plausible = (
                in_unit(s, analyte, unit_named(variable.unit)) for s in (analyte.usual, analyte.plausible)
            )
            if usual and plausible:
                reach = usual[1] - usual[0]  # wider limits would make a rounded site's mean coarser
                low, high = max(plausible[0], usual[0] - reach), min(plausible[1], usual[1] + reach)
                return _even_cuts(usual), (math.floor(low), math.ceil(high))
    return None


def _even_cuts(span: Span) -> tuple[float, ...]:
    """Round numbers, 1, 2 or 5 times a power of ten apart."""
    least = (span[1] - span[0]) / (MAX_CUTS - 1)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * size for size in (1, 2, 5, 10) if power * size >= least)
    return tuple(round(n * step, 12) for n in range(math.ceil(span[0] / step), math.floor(span[1] / step) + 1))


def default_cuts(study: Study, name: str, place: Place) -> tuple[float, ...]:
    if scale := _scale(study, name):
        return scale[0]
    raise Fault(place, f"there are no default bins for '{name}'", "Give `cuts`, such as [0.2, 0.4, 0.6, 0.8].")


def default_limits(study: Study, name: str, place: Place, cuts: tuple[float, ...] = ()) -> Span:
    if scale := _scale(study, name):
        return scale[1]
    if cuts:
        width = max(cuts[-1] - cuts[0], abs(cuts[-1]), 1)
        return (0 if cuts[0] > 0 else cuts[0] - width), cuts[-1] + width
    raise Fault(place, f"there are no default limits for '{name}'", "Give `limits`: its lowest and highest value.")
